# Sourced by .ci/run, or by hand: puts both Neovims, Helix and the Lua linters on PATH.

neovim_tools="${tools:-${XDG_CACHE_HOME:-$HOME/.cache}/weft-ci}/neovim"

# Takes a folder's name and its packages. The list is kept there, so that a change to it installs again.
install_for_neovim() {
    local prefix="$neovim_tools/$1"
    shift
    [ "$(cat "$prefix/.packages" 2>/dev/null)" = "$*" ] && return
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba: the editor tests fetch $* with it." >&2
        return 1
    fi
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" -c conda-forge "$@" && echo "$*" >"$prefix/.packages"
}

# Only these go on PATH: the prefixes hold other programs, which would shadow the system's.
link_for_neovim() {
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$neovim_tools/$2" >"$neovim_tools/bin/$1"
    chmod +x "$neovim_tools/bin/$1"
}

if command -v install_from_debian >/dev/null; then
    install_from_debian tmux
fi
install_for_neovim newest nvim=0.12 helix=25.07 stylua=2.5 selene=0.29 lua-language-server=3.17
install_for_neovim oldest nvim=0.11
mkdir -p "$neovim_tools/bin"
for program in nvim hx stylua selene lua-language-server; do
    link_for_neovim "$program" "newest/bin/$program"
done
link_for_neovim nvim-0.11 oldest/bin/nvim
export PATH="$neovim_tools/bin:$PATH"
