# Run through `npm run dist` (build/dist.js), which adds the update feed and makes the .deb.
appId: app.gangway.desktop
productName: Gangway
copyright: Copyright © The Gangway authors
artifactName: ${productName}-${version}-${arch}.${ext}
directories:
  output: release
  buildResources: build/installer
icon: build/icons/icon.png
publish: null

files:
  - dist
  - '!dist/types'
  - LICENSE
  # What only compiling a native part needs.
  - '!**/node-addon-api'
  - '!node_modules/{node-pty,@parcel/watcher}/{src,deps,third_party,doc,scripts}'
  - '!**/*.{map,pdb}'
electronLanguages: [en-US, en]

# Every native part uses Node-API, so one binary serves both Node and Electron.
npmRebuild: false
asarUnpack:
  - node_modules/{node-pty,node-notifier,clipboardy}/**
  - node_modules/bufferutil/prebuilds/**
  - node_modules/@parcel/watcher-*/**
  - node_modules/@vscode/ripgrep-*/**
afterPack: build/installer/after-pack.js

electronFuses:
  # The spawner, the sandbox and the `gangway` command run on the app's own binary.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  grantFileProtocolExtraPrivileges: false
  # Flipping a fuse breaks the signature without which Apple silicon runs nothing.
  resetAdHocDarwinSignature: true

linux:
  target: AppImage
  # `gangway` is the command line.
  executableName: gangway-app
  category: Development
  extraResources:
    - { from: build/installer/bin/gangway, to: bin/gangway }

# Signed when CSC_LINK and CSC_KEY_PASSWORD are set; notarised when APPLE_ID, APPLE_APP_SPECIFIC_PASSWORD and
# APPLE_TEAM_ID are too.
mac:
  target:
    - { target: dmg, arch: [arm64, x64] }
    # Updates are delivered as a zip.
    - { target: zip, arch: [arm64, x64] }
  category: public.app-category.developer-tools
  hardenedRuntime: true
  entitlements: build/installer/entitlements.plist
  entitlementsInherit: build/installer/entitlements.plist
  extendInfo:
    NSLocalNetworkUsageDescription: Agents on your network connect to Gangway when you allow LAN connections.
  extraResources:
    - { from: build/installer/bin/gangway, to: bin/gangway }

# Signed when WIN_CSC_LINK and WIN_CSC_KEY_PASSWORD are set.
win:
  target: nsis
  extraResources:
    - { from: build/installer/bin/gangway.cmd, to: bin/gangway.cmd }
    - { from: build/installer/bin/gangway.cmd, to: bin/oac.cmd }
    - { from: build/installer/user-path.ps1, to: user-path.ps1 }
nsis:
  artifactName: ${productName}-Setup-${version}-${arch}.${ext}
  oneClick: true
  perMachine: false
  include: build/installer/installer.nsh
