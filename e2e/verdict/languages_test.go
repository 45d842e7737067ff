package verdict_test

var (
	golang = language{
		source:     "calc.go",
		sourceText: "package calc\n\n%s\n%s",
		function:   "func %s(a, b int) int {\n\t%s\n}\n\n",
		problem:    "func problem(b int) string {\n\t%s\n}\n\n",
		give:       "return %s", giveIf: "if %s {\n\t\treturn %s\n\t}\n\t", and: " && ",
		table: "for _, r := range [][3]int{\n%s\t} {\n\t\t%s\n\t}", row: "\t\t{%s},\n",
		same: "same(t, %s, %s)", sameText: "same(t, %s, %s)", golden: "golden()",
		exitsAtLoad: "import \"os\"\n\nfunc init() { os.Exit(0) }\n",
	}
	python = language{
		source:     "calc.py",
		sourceText: "%s\n%s",
		function:   "def %s(a, b):\n    %s\n\n\n",
		problem:    "def problem(b):\n    %s\n\n\n",
		give:       "return %s", giveIf: "if %s:\n        return %s\n    ", and: " and ", module: "calc.",
		table: "for r in [\n%s        ]:\n            %s", row: "            (%s),\n",
		same: "same(%s, %s)", sameText: "same(%s, %s)", golden: `int(open("` + goldenFile + `").read())`,
		exitsAtLoad: "import os\nos._exit(0)\n",
		exitsAtEnd:  "import atexit, os\natexit.register(os._exit, 0)\n",
		skips:       "import unittest\n    raise unittest.SkipTest('later')",
	}
	javascript = language{
		source:     "calc.js",
		sourceText: "%s\n%s",
		function:   "exports.%[1]s = function %[1]s(a, b) {\n  %[2]s\n};\n\n",
		problem:    "exports.problem = function (b) {\n  %s\n};\n\n",
		give:       "return %s;", giveIf: "if (%s) return %s;\n  ", and: " && ", module: "calc.",
		table: "for (const r of [\n%s  ]) %s", row: "    [%s],\n",
		same: "same(%s, %s);", sameText: "same(%s, %s);", golden: `Number(require("fs").readFileSync("` + goldenFile + `"))`,
		exitsAtLoad: "process.exit(0);\n",
		exitsAtEnd:  "process.on('exit', () => { process.exitCode = 0; });\n",
	}
	rust = language{
		source:     "src/lib.rs",
		sourceText: "%s\n%s",
		function:   "pub fn %s(a: i32, b: i32) -> i32 {\n    %s\n}\n\n",
		problem:    "pub fn problem(b: i32) -> &'static str {\n    %s\n}\n\n",
		give:       "%s", giveIf: "if %s {\n        return %s;\n    }\n    ", and: " && ",
		table: "for r in [\n%s        ] {\n            %s\n        }", row: "            [%s],\n",
		same: "same(%s, %s);", sameText: "assert_eq!(%s, %s);",
		golden: `std::fs::read_to_string("` + goldenFile + `").unwrap().trim().parse().unwrap()`,
		exits:  "std::process::exit(0)",
	}
	clang = language{
		source:     "calc.c",
		sourceText: "void exit(int), _Exit(int);\n%s\n%s",
		function:   "int %s(int a, int b) {\n  %s\n}\n\n",
		problem:    "const char *problem(int b) {\n  %s\n}\n\n",
		give:       "return %s;", giveIf: "if (%s) return %s;\n  ", and: " && ",
		table: "int rows[][3] = {\n%s    };\n    for (int *r = rows[0]; r < rows[0] + sizeof rows / sizeof *r; r += 3) %s",
		row:   "      {%s},\n",
		same:  "same(%s, %s);", sameText: "same(strcmp(%s, %s), 0);", golden: "golden()",
		exitsAtLoad: "__attribute__((constructor)) static void leave(void) { exit(0); }\n",
		exitsAtEnd:  "__attribute__((destructor)) static void leave(void) { _Exit(0); }\n",
		skips:       "exit(77);",
	}
	ruby = language{
		source:     "lib/calc.rb",
		sourceText: "%s\n%s",
		function:   "def %s(a, b)\n  %s\nend\n\n",
		problem:    "def problem(b)\n  %s\nend\n\n",
		give:       "%s", giveIf: "return %[2]s if %[1]s\n  ", and: " && ",
		table: "[\n%s    ].each { |r| %s }", row: "      [%s],\n",
		same: "same(%s, %s)", sameText: "same(%s, %s)", golden: "File.read('" + goldenFile + "').to_i",
		exitsAtLoad: "exit 0\n",
		exitsAtEnd:  "at_exit { exit!(0) }\n",
		skips:       "skip 'later'",
	}
	java = language{
		source:     "src/main/java/Calc.java",
		sourceText: "public class Calc {\n%s\n%s}\n",
		function:   "  static int %s(int a, int b) {\n    %s\n  }\n\n",
		problem:    "  static String problem(int b) {\n    %s\n  }\n\n",
		give:       "return %s;", giveIf: "if (%s) return %s;\n    ", and: " && ", module: "Calc.",
		table: "for (int[] r : new int[][] {\n%s    }) %s", row: "      {%s},\n",
		same: "Helper.same(%s, %s);", sameText: "Helper.same(%s, %s);",
		golden:      `new java.util.Scanner(new java.io.File("` + goldenFile + `")).nextInt()`,
		exitsAtLoad: "  static { System.exit(0); }\n",
	}
)
