<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>$app_id</id>
  <name>Stargrove</name>
  <summary>Think with AI in conversations that branch</summary>
  <summary xml:lang="zh_CN">在可分叉的对话中与 AI 一起思考</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>$summary. It runs models on this computer or through a provider, recalls what you said with its source, and keeps everything in one file that you own.</p>
  </description>
  <launchable type="desktop-id">$app_id.desktop</launchable>
  <provides>
    <binary>stargrove</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="$version" date="$date"/>
  </releases>
</component>
