# Sourced by .ci/run: installs what the tests in Neovim need.

neovim_prefix="$tools/neovim"

has_recent_neovim() {
    command -v nvim >/dev/null &&
        nvim --clean --headless -c 'if has("nvim-0.11") | quit | else | cquit | endif' </dev/null
}

install_neovim() {
    has_recent_neovim && return
    if ! command -v micromamba >/dev/null; then
        echo "The tests need Neovim 0.11 or newer. Put it on PATH, or install micromamba to fetch it." >&2
        exit 1
    fi
    rm -rf "$neovim_prefix"
    micromamba create -y -q -p "$neovim_prefix" -c conda-forge 'nvim>=0.11'
    hash -r
    has_recent_neovim
}

# Only nvim goes on PATH: the prefix holds other programs, which would shadow the system's.
mkdir -p "$neovim_prefix-bin"
ln -sf "$neovim_prefix/bin/nvim" "$neovim_prefix-bin/nvim"
export PATH="$neovim_prefix-bin:$PATH"
install_neovim
