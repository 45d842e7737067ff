package seatbelt

import (
	"strings"
	"testing"

	"github.com/locum/locum/internal/sandbox/view"
)

func TestPrivateNetworkClosesBusyPortsButNotAllowedOnes(t *testing.T) {
	const table = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp6       0      0  ::1.3000               *.*                    LISTEN
tcp4       0      0  127.0.0.1.50123        127.0.0.1.3000         ESTABLISHED
`
	const want = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny network-outbound (remote ip "localhost:3000"))
`
	argv := Wrapper(&view.View{Loopback: true, HostPorts: []int{5432}, BusyPorts: listeningIn(table)})
	if profile := argv[len(argv)-2]; !strings.HasSuffix(profile, want) {
		t.Errorf("the profile is:\n%s", profile)
	}
}
