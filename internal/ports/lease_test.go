package ports

import "testing"

func TestLeasedPortsAreNotUsedAgain(t *testing.T) {
	var leases [2]Lease
	seen := map[string]bool{}
	// Among so many, the system by itself gives some port twice.
	for n := range 1000 {
		listener, err := leases[n%2].Listen()
		if err != nil {
			t.Fatal(err)
		}
		address := listener.Addr().String()
		if listener.Close(); seen[address] {
			t.Fatalf("%s was given twice", address)
		}
		seen[address] = true
	}
	leases[0].Release()
	leases[1].Release()
	for address := range leased.Range {
		t.Fatalf("%s is still held", address)
	}
}
