# Writes the examples of one Markdown page to files named <prefix>_<number>.cpp, .sql and .out.
#
#   ```cpp               The page's C++ blocks, in order, make one source file. If it has a main(), it is run.
#   <!-- cpp ... -->     Lines of that file that readers do not see, such as a function around a fragment.
#   <!-- sql ... -->     SQL that is run before the program, and that readers do not see.
#   <!-- setup -->       The next block is such SQL too.
#   <!-- output -->      The next block is exactly what the program prints.
#   <!-- new example --> Starts another source file.

function begin(kind, line) {
    file = kind == "" ? "" : prefix "_" example "." kind
    if (kind == "cpp") printf "#line %d \"%s\"\n", line, FILENAME > file
}

function hidden(text) {
    in_comment = !sub(/-->[ \t]*$/, "", text)
    print text > file
}

BEGIN { example = 1 }

in_block && /^ *```/ { in_block = 0; next }
in_block { if (file != "") print > file; next }
in_comment { hidden($0); next }

/^ *```/ { in_block = 1; begin($1 == "```cpp" ? "cpp" : marked, NR + 1); marked = "" }
/^ *<!-- (cpp|sql)( |$)/ { begin($2, NR); sub(/^ *<!-- .../, ""); hidden($0) }
/^ *<!-- setup -->/ { marked = "sql" }
/^ *<!-- output -->/ { marked = "out" }
/^ *<!-- new example -->/ { ++example }
