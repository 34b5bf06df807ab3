name: Build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test-linux:
    # Newer Ubuntus deny user namespaces to an ordinary user, even in a privileged container.
    runs-on: ubuntu-22.04
    container:
      image: node:26-bookworm
      # The tests make sandboxes, networks and overlays of their own.
      options: --privileged --init
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: chown -R root . && .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Run the suites that need no Linux programs
        run: npm test -- address history library listener oauth pairing phone platforms policy seatbelt

  installers:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, because node-pty is compiled against its C library.
        os: [ubuntu-22.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      SIGNS: ${{ github.ref_type == 'tag' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: npm ci
      - run: npm run dist
        env:
          GANGWAY_UPDATE_FEED: ${{ vars.GANGWAY_UPDATE_FEED }}
          CSC_LINK: ${{ env.SIGNS == 'true' && runner.os == 'macOS' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ env.SIGNS == 'true' && runner.os == 'macOS' && secrets.MAC_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ env.SIGNS == 'true' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ env.SIGNS == 'true' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ env.SIGNS == 'true' && secrets.APPLE_TEAM_ID || '' }}
          WIN_CSC_LINK: ${{ env.SIGNS == 'true' && secrets.WINDOWS_CERTIFICATE || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ env.SIGNS == 'true' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: gangway-${{ runner.os }}
          if-no-files-found: error
          compression-level: 0
          # The npm package is the same everywhere. Linux's is kept, since it has the execute bits.
          path: |
            release/*.AppImage
            release/*.deb
            release/*.dmg
            release/*.zip
            release/*.exe
            release/*.blockmap
            release/latest*.yml
            ${{ runner.os == 'Linux' && 'release/*.tgz' || '!release/latest-package.yml' }}

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - run: docker buildx build --platform linux/amd64,linux/arm64 --file build/Dockerfile .
