# fish completion for hotasm. Commands, options and choices are read from its help.

for line in (hotasm --help | string match -r '^  [a-z]+  .*')
    set -l command (string match -r '^  ([a-z]+) +(.*)' -- $line)
    complete -c hotasm -n __fish_use_subcommand -f -a $command[2] -d $command[3]
    for entry in (hotasm $command[2] --help | string match -r '^ .... *--[a-z].*')
        set -l name (string replace -r '^ .... *--([a-z-]+).*' '$1' -- $entry)
        set -l details -d (string replace -r '^ .... *--\S+( \S+)? *' '' -- $entry)
        if set -l choices (string match -r -- "--$name ([a-z]\S*)" $entry)
            set -a details -x -a (string replace -ra '\[.*?\]' '' $choices[2] | string replace -a '|' ' ')
        else if string match -qr -- "--$name \S" $entry
            set -a details -r
        end
        complete -c hotasm -n "__fish_seen_subcommand_from $command[2]" -l $name $details
    end
end
