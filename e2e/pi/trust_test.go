package pi_test

import (
	"strconv"
	"testing"
)

func TestTrustIsAskedForOnceInPi(t *testing.T) {
	for answer, want := range map[bool]string{true: "[dummy]", false: "[]"} {
		t.Run(strconv.FormatBool(answer), func(t *testing.T) {
			w := newWorld(t)
			w.Env["DUMMY_TOKEN"] = "dummy"
			w.Commit(map[string]string{".locum/config.yaml": "env: DUMMY_TOKEN\nallow_hosts: docs.test\n"})
			task := object{"mode": "plan", "prompt": `fake: ask echo "[$DUMMY_TOKEN]"`}
			s := w.start()
			s.prompt(callOf("agy_execute", task))
			has(t, s.confirm(answer), "Allow what this project asks", "DUMMY_TOKEN", "docs.test")
			has(t, s.result().text(), want)

			// A second dialog would leave this call without a result.
			has(t, s.call("agy_execute", task).text(), want)
		})
	}
}
