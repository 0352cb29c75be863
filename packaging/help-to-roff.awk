# Turns one --help text into man(7) paragraphs, which reflow to the reader's width.

function literal(text) {
    sub(/^ +/, "", text)
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    gsub(/µ/, "\\(mc", text)
    return "\\&" text
}

/^$/ {
    within = ""
    next
}

/^(Usage|Examples?):/ {
    within = "commands"
    colon = index($0, ":")
    print ".TP\n.B " substr($0, 1, colon)
    if (length($0) > colon)
        print literal(substr($0, colon + 1))
    next
}

within == "commands" {
    if (/^ *cbtrace /)
        print ".br"
    print literal($0)
    next
}

# An option or a command, then what it does. A deeper indent continues the entry before.
/^  [^ ]/ {
    within = "list"
    entry = substr($0, 3)
    gap = index(entry, entry ~ /^[a-z]/ ? " " : "  ")
    print ".TP\n\\fB" literal(gap ? substr(entry, 1, gap - 1) : entry) "\\fR"
    if (gap)
        print literal(substr(entry, gap))
    next
}

{
    if (within == "" || (within == "list" && /^[^ ]/)) {
        within = "prose"
        print ".PP"
    }
    print literal($0)
}
