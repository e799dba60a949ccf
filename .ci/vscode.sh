# Sourced by .ci/run: installs what the tests in VS Code need, and builds the extension.

export WEFT_CODE_SERVER="${WEFT_CODE_SERVER:-$tools/code-server-4.114.0}"
export WEFT_REQUIRE_VSCODE=1

install_code_server() {
    [[ -f $WEFT_CODE_SERVER/share/code-server/out/node/entry.js ]] && return
    if ! command -v micromamba >/dev/null; then
        echo "The tests need conda-forge's code-server. Name its prefix in WEFT_CODE_SERVER, or install micromamba." >&2
        exit 1
    fi
    micromamba create -y -q -p "$WEFT_CODE_SERVER" -c conda-forge code-server=4.114.0
}

install_code_server
install_from_debian chromium
[[ -f /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf ]] || install_from_debian fonts-dejavu-core
# code-server brings Node and npm. They go last on PATH, so that its other programs shadow nothing.
command -v npm >/dev/null || export PATH="$PATH:$WEFT_CODE_SERVER/bin"
make vsix
