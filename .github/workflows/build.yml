name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  PYTHON_VERSION: "3.11"
  STARGROVE_PICTURES: ${{ github.workspace }}/build/proof/pictures

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends dbus gnome-keyring nsis
      - run: python run.py test

  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # A build runs on systems as new as its own, or newer. The proof makes namespaces.
    container:
      image: python:3.11-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v5
      - name: Install the tools
        run: |
          apt-get update
          apt-get install -y --no-install-recommends glslc libvulkan-dev spirv-headers \
            debootstrap imagemagick iproute2 xdotool xvfb libgtk-3-0 libxcb-randr0 libxcb-xfixes0 \
            qemu-user mesa-vulkan-drivers
          # Debian 12's own are too old for llama.cpp.
          git clone --depth 1 --branch v1.4.341 https://github.com/KhronosGroup/Vulkan-Headers "$RUNNER_TEMP/vulkan"
          cp -r "$RUNNER_TEMP"/vulkan/include/{vulkan,vk_video} /usr/local/include
      - run: python run.py package
      - name: Try llama.cpp with no AVX2, and with and without Vulkan
        run: .venv/bin/pytest tests/models/test_portable.py
      - name: Install and use it in a clean root
        run: |
          STARGROVE_MODELS_DIR=build/models python run.py models get starter
          packaging/prove-linux.sh dist build/models build/proof
      - uses: actions/upload-artifact@v5
        with:
          name: linux
          path: |
            dist
            build/proof/pictures

  windows:
    runs-on: windows-2025
    timeout-minutes: 120
    env:
      VULKAN_SDK: C:\VulkanSDK
      VULKAN_VERSION: 1.4.357.0
      SIGNS: ${{ secrets.WINDOWS_CERTIFICATE != '' && github.event_name != 'pull_request' }}
    defaults:
      run:
        shell: pwsh
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Install NSIS and the Vulkan SDK
        run: |
          choco install nsis --yes --no-progress
          $setup = "$env:RUNNER_TEMP\vulkan.exe"
          $name = "vulkansdk-windows-X64-$env:VULKAN_VERSION.exe"
          Invoke-WebRequest "https://sdk.lunarg.com/sdk/download/$env:VULKAN_VERSION/windows/$name" -OutFile $setup
          Start-Process $setup "--root $env:VULKAN_SDK --accept-licenses --default-answer --confirm-command install" -Wait
          "$env:VULKAN_SDK\Bin" >> $env:GITHUB_PATH
      - name: Take the signing certificate
        if: env.SIGNS == 'true'
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = "$env:RUNNER_TEMP\signing.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $certificate = Import-PfxCertificate $file Cert:\CurrentUser\My -Password $password
          Remove-Item $file
          "STARGROVE_WINDOWS_CERTIFICATE=$($certificate.Thumbprint)" >> $env:GITHUB_ENV
          (Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\10.*\x64")[-1].FullName >> $env:GITHUB_PATH
      # MSBuild fails on paths over 260 characters, which llama.cpp's Vulkan build comes near.
      - run: python run.py package --work \w
      - name: Install, use, upgrade and uninstall it
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $setup = (Get-Item dist\*-setup.exe).FullName
          $folder = "$env:LOCALAPPDATA\Programs\Stargrove"
          $env:STARGROVE_PROGRAM = "$folder\stargrove.exe"
          New-Item -ItemType Directory -Force $env:STARGROVE_PICTURES
          Start-Process $setup /S -Wait
          & $env:STARGROVE_PROGRAM sessions create --title Kept
          if ((Start-Process "$folder\stargrove-window.exe" self-test -Wait -PassThru).ExitCode) { throw "The windowed program failed." }
          .venv\Scripts\pytest tests\installers\test_installed.py
          Start-Process $setup /S -Wait
          if (-not (& $env:STARGROVE_PROGRAM sessions | Select-String Kept)) { throw "The upgrade lost data." }
          Start-Process "$folder\uninstall.exe" /S -Wait
          if (Test-Path $folder) { throw "Files were left." }
          if (-not (Test-Path "$env:LOCALAPPDATA\Stargrove\stargrove.db")) { throw "The data is gone." }
      - uses: actions/upload-artifact@v5
        with:
          name: windows
          path: |
            dist
            build/proof/pictures

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    env:
      SIGNS: ${{ secrets.MACOS_CERTIFICATE != '' && github.event_name != 'pull_request' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Take the signing certificate
        if: env.SIGNS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM_ID }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db file=$RUNNER_TEMP/signing.p12 secret=$(uuidgen)
          base64 --decode <<<"$CERTIFICATE" >"$file"
          security create-keychain -p "$secret" "$keychain"
          security set-keychain-settings -t 21600 "$keychain"
          security unlock-keychain -p "$secret" "$keychain"
          security import "$file" -P "$PASSWORD" -k "$keychain" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$secret" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain" login.keychain
          rm "$file"
          echo "STARGROVE_MACOS_IDENTITY=Developer ID Application" >>"$GITHUB_ENV"
          if [ "$APPLE_ID" ]; then
            xcrun notarytool store-credentials stargrove \
              --apple-id "$APPLE_ID" --password "$APPLE_PASSWORD" --team-id "$APPLE_TEAM"
            echo "STARGROVE_NOTARY_PROFILE=stargrove" >>"$GITHUB_ENV"
          fi
      - run: python run.py package
      - name: Install and use it
        run: |
          hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          ditto "$RUNNER_TEMP/image/Stargrove.app" /Applications/Stargrove.app
          mkdir -p "$STARGROVE_PICTURES"
          /Applications/Stargrove.app/Contents/MacOS/stargrove-window self-test
          export STARGROVE_PROGRAM=/Applications/Stargrove.app/Contents/MacOS/stargrove
          .venv/bin/pytest tests/installers/test_installed.py
      - uses: actions/upload-artifact@v5
        with:
          name: macos
          path: |
            dist
            build/proof/pictures

  release:
    if: github.ref_type == 'tag'
    needs: [test, linux, windows, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - name: Draft a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cd dist
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*
