# Usage: zsh -f complete.zsh FOLDER LINE...
# Types each line and a tab into a real zsh whose fpath has FOLDER, and prints the lines it offers.
zmodload zsh/zpty
print -r -- "fpath=(${(q)1} \$fpath)"'
    autoload compinit && compinit -u -D
    compadd() {
        local -a found
        [[ " $* " == *" -"[OAD]" "* ]] || { builtin compadd -A found "$@"; print -rl -- $found >>offered }
        builtin compadd "$@"
    }
    offer() { zle complete-word; BUFFER=; print finished-$((6 * 7)) }
    zle -N offer && bindkey "^I" offer
    unsetopt auto_list' >setup.zsh
: >offered
TERM=xterm zpty shell zsh -fi
zpty -w shell 'source setup.zsh; print ready-$((6 * 7))'
zpty -r shell output '*ready-42*'
for line in $@[2,-1]; do
    zpty -wn shell "$line"$'\t'
    zpty -r shell output '*finished-42*'
    cat offered
    : >offered
done
zpty -d shell
