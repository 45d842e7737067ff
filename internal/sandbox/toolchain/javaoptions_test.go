package toolchain

import "testing"

func TestJavaOptionsLoseOnlyTheirCredentials(t *testing.T) {
	s := setup{env: map[string]string{"MAVEN_OPTS": `-Xmx1g -Dhttp.proxyPassword="a b" -Djavax.net.ssl.keyStore=/k -Dnpm.token=c`}}
	s.dropJavaCredentials()
	if got := s.env["MAVEN_OPTS"]; got != "-Xmx1g -Djavax.net.ssl.keyStore=/k" {
		t.Errorf("MAVEN_OPTS is %q", got)
	}
}
