// Usage: go run . CLIENT_FOLDER CONNECT_STRING
package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: go run . CLIENT_FOLDER CONNECT_STRING")
	}
	config := tlsConfig(os.Args[1])
	dial := func(network, address string, timeout time.Duration) (net.Conn, error) {
		return tls.DialWithDialer(&net.Dialer{Timeout: timeout}, network, address, config)
	}
	conn, _, err := zk.Connect(strings.Split(os.Args[2], ","), 30*time.Second,
		zk.WithDialer(dial), zk.WithHostProvider(&names{}))
	check(err)
	defer conn.Close()

	path, err := conn.Create("/go-", []byte("hello from Go"),
		zk.FlagEphemeral|zk.FlagSequence, zk.AuthACL(zk.PermAll))
	check(err)
	data, _, err := conn.Get(path)
	check(err)
	fmt.Printf("%s: %s\n", path, data)
}

func tlsConfig(folder string) *tls.Config {
	own, err := tls.LoadX509KeyPair(filepath.Join(folder, "cert.pem"), filepath.Join(folder, "key.pem"))
	check(err)
	ca, err := os.ReadFile(filepath.Join(folder, "ca.pem"))
	check(err)
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(ca) {
		log.Fatal("ca.pem holds no certificate")
	}
	return &tls.Config{Certificates: []tls.Certificate{own}, RootCAs: roots}
}

// names hands the dialer each server as the connect string spells it, so that TLS checks that
// name. The default provider resolves it first, and TLS would look for the IP address.
type names struct {
	servers     []string
	next, tried int
}

func (n *names) Init(servers []string) error { n.servers = servers; return nil }
func (n *names) Len() int                    { return len(n.servers) }
func (n *names) Connected()                  { n.tried = 0 }

func (n *names) Next() (server string, triedAll bool) {
	server = n.servers[n.next]
	triedAll = n.tried > 0 && n.tried%len(n.servers) == 0
	n.next, n.tried = (n.next+1)%len(n.servers), n.tried+1
	return server, triedAll
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
