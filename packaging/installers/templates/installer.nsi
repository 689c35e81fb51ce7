; The per-user installer. windows.py defines the capitalised names that are not defined here.
; The user's data is in $LOCALAPPDATA\Stargrove, which nothing below touches.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID ${COMPRESSOR}

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh
!include WinVer.nsh
!include x64.nsh

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Stargrove"
!define WINDOWED "$INSTDIR\stargrove-window.exe"
!define CONSOLE "$INSTDIR\stargrove.exe"

Name "Stargrove"
BrandingText "Stargrove ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\Stargrove"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

!ifdef SIGN
  !finalize '${SIGN} "%1"' = 0
  !uninstfinalize '${SIGN} "%1"' = 0
!endif

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOWED}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(DataStays)"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString DataStays ${LANG_ENGLISH} "Stargrove will be removed. Your conversations and models stay on this computer."
LangString DataStays ${LANG_SIMPCHINESE} "即将卸载 Stargrove。你的对话和模型会保留在这台电脑上。"
LangString Running ${LANG_ENGLISH} "Stargrove is running. Close its window, stop its agents and any program that uses it, and choose Retry."
LangString Running ${LANG_SIMPCHINESE} "Stargrove 正在运行。请关闭它的窗口，停止它的智能体和正在使用它的程序，然后选择“重试”。"
LangString TooOld ${LANG_ENGLISH} "Stargrove needs 64-bit Windows 10, version 1809, or later."
LangString TooOld ${LANG_SIMPCHINESE} "Stargrove 需要 64 位 Windows 10（1809 版）或更高版本。"

VIProductVersion "${NUMBERS}"
VIAddVersionKey /LANG=0 ProductName "Stargrove"
VIAddVersionKey /LANG=0 ProductVersion "${VERSION}"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 FileDescription "${SUMMARY}"
VIAddVersionKey /LANG=0 LegalCopyright "Apache License 2.0"

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDCANCEL`
      Abort
    ${EndIf}
  ${Loop}
!macroend

; NSIS cuts strings at 1,024 characters, which would ruin a long PATH, so Stargrove edits it.
!macro EditPath FUNCTION
  nsExec::Exec '"${CONSOLE}" --internal-entry stargrove_launcher.windows_path:${FUNCTION}'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastBuild} 17763
    MessageBox MB_ICONSTOP "$(TooOld)" /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section
  !insertmacro WaitUntilClosed "${WINDOWED}"
  !insertmacro WaitUntilClosed "${CONSOLE}"
  ; An earlier version's libraries must not mix with these.
  ${If} ${FileExists} "${CONSOLE}"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Stargrove.lnk" "${WINDOWED}"
  !insertmacro EditPath add

  WriteRegStr HKCU "${LISTING}" DisplayName "Stargrove"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${WINDOWED}"
  WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed "${WINDOWED}"
  !insertmacro WaitUntilClosed "${CONSOLE}"
  !insertmacro EditPath remove
  Delete "$SMPROGRAMS\Stargrove.lnk"
  ; By name, since the user may have put files of their own beside ours.
  RMDir /r "$INSTDIR\_internal"
  Delete "${WINDOWED}"
  Delete "${CONSOLE}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${LISTING}"
SectionEnd
