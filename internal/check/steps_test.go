package check

import "testing"

func TestWhichChecksStopAtAFailure(t *testing.T) {
	files := tree{
		"package.json": `{"scripts": {"pretest": "tsc", "test": "cross-env A=1 jest", "unit": "jest", "postunit": "eslint .",
			"lint": "eslint .", "both": "npm test && npm run lint", "again": "npm run again"}}`,
		"Makefile": "test: build\n\t@go test ./...\n\t@echo done\nbuild:\n\tgo build\nlint:\n\tgo vet\nall: test lint\n" +
			"two:\n\tgo test ./a\n\tgo test ./b\neach:\n\tfor d in a b; do \\\n\tgo test ./$$d || exit 1; \\\n\tdone\n",
		"justfile":     "test:\n  pytest\nlint:\n  ruff check\nci: test lint\n",
		"one.sh":       "set -e\ncd \"$(dirname \"$0\")\"\nif command -v uv; then uv run pytest; else pytest; fi\nrm -rf tmp\n",
		"bin/two":      "#!/bin/sh\nunit() { pytest; }\nunit\nmypy .\n",
		"sub/Makefile": "test:\n\tpytest\n\tmypy .\n",
	}
	for want, lines := range map[bool][]string{
		true: {
			"jest && tsc", "jest; tsc", "jest\ntsc", "go test ./a && go test ./b", "npm run unit", "npm run both", "npm run again",
			"make two", "make all", "make test lint", "make each", "make -k lint test", "make -C sub test", "cd sub && make test",
			"for d in a b; do go test ./$d; done", "ls | xargs -n1 go test", "pnpm -r test", "npm test --workspaces",
			"mvn verify", "./gradlew check", "gradle test lint", "just ci", "just test lint", "bin/two", "sh -c 'jest && tsc'",
			"./a && ./b", "run-s test lint", "run-p lint test", "out=$(pytest) && mypy .", "tox", "python -m pytest && ./lint",
		},
		false: {
			"jest", "npm test", "npm test -- -r x", "yarn jest", "bun test", "make", "make -j 4 test", "make lint test", "just test",
			"./one.sh", "bash -e one.sh", "env A='1 2' npx --yes jest", "uv run --with x pytest", "bundle exec rspec", "timeout 60 cargo test",
			"tsc && jest", "cmake --build b && ctest", "./configure && ./generate && pytest", "cc x.c && ./a.out", "./opaque",
			"jest && echo ok; rm -f x", "go test ./... 2>&1 | tee log | tail -5", "jest || exit 1", "go test $(go list ./...)",
			"mvn -q clean test", "./gradlew test --tests A", "run-s lint test", "npm ci && npm test",
		},
	} {
		pl := plan(t, files, ".", Given{Commands: lines})
		for _, c := range pl.Checks {
			if got := pl.StopsAtFailure(c); got != want {
				t.Errorf("%q: got %v, want %v", c.Command, got, want)
			}
		}
	}
}

func TestStoppingIsSettledFromTheBase(t *testing.T) {
	pl := plan(t, tree{"Makefile": "test:\n\tpytest\n\tmypy .\n"}, ".", Given{})
	tree{"Makefile": "test:\n\tpytest\n"}.write(t, pl.top.root)
	if !pl.StopsAtFailure(pl.Checks[0]) {
		t.Error("a later edit to the Makefile changed the answer")
	}
}
