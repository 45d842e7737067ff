package variables

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/util/secret"
	"github.com/locum/locum/internal/util/text"
)

// Service is a server that a variable points at.
type Service struct {
	// Host is "localhost" for any address of the loopback.
	Host string
	Port int
	// Web is true if its clients speak HTTP, and so can use a proxy.
	Web bool
}

// Local reports whether the server is on this machine's loopback.
func (s Service) Local() bool { return s.Host == "localhost" }

func (s Service) String() string { return s.Host + ":" + strconv.Itoa(s.Port) }

// usualPorts has the port that a scheme, or the start of a variable's name, stands for.
var usualPorts = map[string]int{
	"http": 80, "https": 443, "ws": 80, "wss": 443, "postgres": 5432, "postgresql": 5432, "pg": 5432, "mysql": 3306, "mariadb": 3306,
	"redis": 6379, "rediss": 6379, "mongodb": 27017, "mongo": 27017, "amqp": 5672, "amqps": 5671, "nats": 4222, "sqlserver": 1433,
}

// The ways in which a value names a server.
var (
	asURL     = text.Pattern(`([a-z][a-z0-9]*)(?:\+\w+)?://(?:\S*@)?(\[[\d:a-f]+\]|[\w.-]+)(?::(\d+))?`)
	asAddress = text.Pattern(`(?:^|tcp\()(localhost|[\w-]+(?:\.[\w-]+)+):(\d{2,5})(?:$|[),])`)
	hostWord  = text.Pattern(`(?i)(?:^|[ ;])(?:host|server)=([\w.-]+)`)
	portWord  = text.Pattern(`(?i)(?:^|[ ;])port=(\d+)`)
	hostAlone = text.Pattern(`^[\w.-]+$`)
)

// ServiceOf returns the server that a variable points at, if it does. A variable such as PGHOST takes its port from PGPORT.
func ServiceOf(name string, getenv func(string) string) (Service, bool) {
	value := getenv(name)
	if m := asURL().FindStringSubmatch(value); m != nil {
		return newService(m[2], m[3], m[1])
	}
	if m := asAddress().FindStringSubmatch(value); m != nil {
		return newService(m[1], m[2], "")
	}
	if m := hostWord().FindStringSubmatch(value); m != nil {
		port := ""
		if given := portWord().FindStringSubmatch(value); given != nil {
			port = given[1]
		}
		return newService(m[1], port, "postgres")
	}
	if family, isHost := strings.CutSuffix(name, "HOST"); isHost && hostAlone().MatchString(value) {
		return newService(value, getenv(family+"PORT"), strings.ToLower(strings.Trim(family, "_")))
	}
	return Service{}, false
}

func newService(host, port, scheme string) (Service, bool) {
	// Without a number, the scheme's usual port stands.
	number, _ := strconv.Atoi(port)
	s := Service{Host: strings.ToLower(host), Port: cmp.Or(number, usualPorts[scheme]), Web: scheme == "http" || scheme == "https"}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	if err == nil && (address.IsLoopback() || address.IsUnspecified()) {
		s.Host = "localhost"
	}
	return s, s.Port > 0 && s.Port < 1<<16
}

// IsCredential reports whether a variable is kept from tests that merely name it.
// The password in the address of a server on the loopback is no reason, because that is how test databases are named.
func IsCredential(name string, getenv func(string) string) bool {
	value := getenv(name)
	if secret.LooksLikeCredential(name, value) {
		return true
	}
	service, found := ServiceOf(name, getenv)
	if found && service.Local() && strings.Count(value, "://") <= 1 {
		return false
	}
	return secret.InAddress(value)
}
