package mcp

import (
	"encoding/json"
	"io"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheServerGoesOnAfterAMalformedLine(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
	for line, code := range map[string]int64{
		`hello`:                    jsonrpc.CodeParseError,
		`{"jsonrpc":"2.0","id":`:   jsonrpc.CodeParseError,
		ping + ` and more`:         jsonrpc.CodeParseError,
		"\xff\x00":                 jsonrpc.CodeParseError,
		`{"id":1,"method":"ping"}`: jsonrpc.CodeInvalidRequest,
		`[]`:                       jsonrpc.CodeInvalidRequest,
		`42`:                       jsonrpc.CodeInvalidRequest,
		`null`:                     jsonrpc.CodeInvalidRequest,
	} {
		t.Run(line, func(t *testing.T) {
			in, requests := io.Pipe()
			replies, out := io.Pipe()
			served := make(chan error, 1)
			go func() {
				served <- Serve(t.Context(), sdk.NewServer(&sdk.Implementation{Name: "test"}, nil), in, out)
				_ = out.Close()
			}()
			if _, err := io.WriteString(requests, line+"\r\n\n"+ping+"\n"); err != nil {
				t.Fatal(err)
			}

			var refusal, pong struct {
				ID    int
				Error jsonrpc.Error
			}
			decoder := json.NewDecoder(replies)
			if err := decoder.Decode(&refusal); err != nil || refusal.Error.Code != code {
				t.Errorf("got %+v (%v), want the code %d", refusal, err, code)
			}
			if err := decoder.Decode(&pong); err != nil || pong.ID != 7 || pong.Error.Code != 0 {
				t.Errorf("the next request got %+v (%v)", pong, err)
			}
			_ = requests.Close()
			if err := <-served; err != nil {
				t.Errorf("the end of the input gave %v", err)
			}
		})
	}
}
