// Command calls32 makes one guarded call. The tests build it for i386, where Go reaches sockets through socketcall.
package main

import (
	"fmt"
	"math/bits"
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

// directConnect is connect's own number, which newer C libraries use.
const directConnect = 362

var calls = map[string]func(target string) error{
	"chmod":  func(path string) error { return syscall.Chmod(path, 0o700) },
	"chown":  func(path string) error { return syscall.Chown(path, os.Getuid(), os.Getgid()) },
	"times":  func(path string) error { return syscall.UtimesNano(path, make([]syscall.Timespec, 2)) },
	"signal": func(id string) error { return syscall.Kill(number(id), 0) },
	"connect": func(port string) error {
		return syscall.Connect(socket(syscall.AF_INET, syscall.SOCK_STREAM), loopback(port))
	},
	"connect-directly": connectDirectly,
	"sendto": func(path string) error {
		return syscall.Sendto(socket(syscall.AF_UNIX, syscall.SOCK_DGRAM), []byte("x"), 0, &syscall.SockaddrUnix{Name: path})
	},
	"sendmsg": func(path string) error {
		return syscall.Sendmsg(socket(syscall.AF_UNIX, syscall.SOCK_DGRAM), []byte("x"), nil, &syscall.SockaddrUnix{Name: path}, 0)
	},
	"serve": serve,
	"protocol": func(protocol string) error {
		_, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM, number(protocol))
		return err
	},
}

func main() {
	if err := calls[os.Args[1]](os.Args[2]); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("done")
}

// serve listens at a port, and connects to itself there.
func serve(port string) error {
	server := socket(syscall.AF_INET, syscall.SOCK_STREAM)
	if err := syscall.Bind(server, loopback(port)); err != nil {
		return err
	}
	if err := syscall.Listen(server, 1); err != nil {
		return err
	}
	if err := syscall.Connect(socket(syscall.AF_INET, syscall.SOCK_STREAM), loopback(port)); err != nil {
		return err
	}
	_, _, err := syscall.Accept(server)
	return err
}

func connectDirectly(port string) error {
	to := syscall.RawSockaddrInet4{Family: syscall.AF_INET, Port: bits.ReverseBytes16(uint16(number(port))), Addr: loopback(port).Addr}
	fd := socket(syscall.AF_INET, syscall.SOCK_STREAM)
	if _, _, errno := syscall.Syscall(directConnect, uintptr(fd), uintptr(unsafe.Pointer(&to)), unsafe.Sizeof(to)); errno != 0 {
		return errno
	}
	return nil
}

func loopback(port string) *syscall.SockaddrInet4 {
	return &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: number(port)}
}

func socket(family, kind int) int {
	fd, err := syscall.Socket(family, kind, 0)
	if err != nil {
		panic(err)
	}
	return fd
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}
