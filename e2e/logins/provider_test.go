package logins

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/locum/locum/e2e/rig"
)

// providerHosts are the names that the agents have built in. None is looked up: the world's proxy answers for them.
const providerHosts = `api.anthropic.com platform.claude.com claude.ai chatgpt.com auth.openai.com api.openai.com *.googleapis.com
	*.eu-west-1.amazonaws.com *.eu-west-1.api.aws *.openai.azure.com *.services.ai.azure.com opencode.ai radius.pi.dev ai-gateway.vercel.sh`

// serveAsProviders makes a proxy on the loopback the world's way out, and has handler answer every HTTPS request.
func serveAsProviders(w *rig.World, handler http.Handler) {
	t := w.T
	authority, certificate := makeCertificates(t)
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Agents also try hosts that the certificate lacks.
	server.StartTLS()
	t.Cleanup(server.Close)
	proxy := httptest.NewServer(tunnelTo(server.Listener.Addr().String()))
	t.Cleanup(proxy.Close)

	file := filepath.Join(w.Home, "authority.pem")
	w.Write(file, authority)
	w.Env["HTTPS_PROXY"] = proxy.URL
	w.Env["NO_PROXY"] = "localhost,127.0.0.1"
	w.Env["NODE_EXTRA_CA_CERTS"] = file
	w.Env["SSL_CERT_FILE"] = file
}

// tunnelTo is a proxy whose every tunnel leads to one address.
func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		// An error below only means that the agent has gone.
		_, _ = io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
		go func() {
			_, _ = io.Copy(far, near)
			far.Close()
		}()
		_, _ = io.Copy(near, far)
	}
}

// makeCertificates returns a throwaway authority in PEM, and its certificate for the providers' hosts.
func makeCertificates(t testing.TB) (string, tls.Certificate) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	sign := func(template, parent *x509.Certificate) []byte {
		template.NotBefore = time.Now().Add(-time.Hour)
		template.NotAfter = time.Now().Add(24 * time.Hour)
		signed, err := x509.CreateCertificate(rand.Reader, template, cmp.Or(parent, template), key.Public(), key)
		if err != nil {
			t.Fatal(err)
		}
		return signed
	}
	root := &x509.Certificate{Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sign(root, nil)})
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: "test provider"}, DNSNames: strings.Fields(providerHosts)}
	return string(authority), tls.Certificate{Certificate: [][]byte{sign(leaf, root)}, PrivateKey: key}
}
