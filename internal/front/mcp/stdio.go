package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Serve runs a server on a pair of streams until either closes or ctx ends. Its runs go on.
func Serve(ctx context.Context, server *sdk.Server, in io.Reader, out io.Writer) error {
	replies := &sharedWriter{out: out}
	messages, accepted := io.Pipe()
	go func() { accepted.CloseWithError(screen(in, accepted, replies)) }()
	// screen already holds each line whole, and the SDK would stop at one that is over its own limit.
	err := server.Run(ctx, &sdk.IOTransport{Reader: messages, Writer: replies, MaxLineLength: -1})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("serve MCP: %w", err)
	}
	return nil
}

// screen passes on each line that is a JSON-RPC message, and answers any other with an error.
// The SDK would end the session at the first such line. It returns io.EOF at the end of the input.
func screen(in io.Reader, accepted, replies io.Writer) error {
	lines := bufio.NewReader(in)
	for {
		line, readErr := lines.ReadBytes('\n')
		if err := route(bytes.TrimSpace(line), accepted, replies); err != nil {
			return fmt.Errorf("pass on a message: %w", err)
		}
		if readErr != nil {
			return readErr
		}
	}
}

func route(line []byte, accepted, replies io.Writer) error {
	if len(line) == 0 {
		return nil
	}
	if fault := faultOf(line); fault != nil {
		return json.NewEncoder(replies).Encode(map[string]any{"jsonrpc": "2.0", "id": nil, "error": fault})
	}
	_, err := accepted.Write(append(line, '\n'))
	return err
}

// faultOf returns nil for a line that holds one message. A batch is a fault, as it has been in MCP since June 2025.
func faultOf(line []byte) *jsonrpc.Error {
	if !json.Valid(line) {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON"}
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is not one JSON-RPC 2.0 message"}
	}
	return nil
}

// sharedWriter lets the SDK and screen write whole lines to one stream.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *sharedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(line)
}

// Close leaves the stream open, since it belongs to the process.
func (*sharedWriter) Close() error { return nil }
