// Package batchstore is the stateful server batch: texts by key, with batches of calls and undo.
//
//	store := batchstore.New(spec, progress)
//	defer store.Close()
//	server.Tools = store.Tools(screen)
//
// The store does one thing at a time, as a server on an event loop does. A call, a ping and the lease's timer each
// need the loop, so a batch that never pauses keeps them all waiting.
//
// # Batches
//
// The calls of run_batch are a list of {tool, args}. Each sees those before it, and the batch lands at once as one undo step.
// A call that is refused or blocked by a filter undoes the batch, or with onRefusal skip is only reported. An unknown tool,
// invalid input or a nested batch rejects the whole before any call runs.
//
// # Pauses and the lease
//
// With pause, a batch gives way after each call. Other reads then see the store as the batch found it, and other changes
// wait for its end. With lease, the store needs a right to write, which a timer renews five times in each period. Once that
// has lapsed, changes are refused until take_lease, though a batch that has begun still lands.
//
// Take 64 calls on {lease: 5s, work: 200ms}, on the fake clock of "go test ./stubs -run Pause". Without a pause the lease
// lapses, a ping sent at 1.1 s waits 11.7 s, no progress is sent, and a cancellation at 1 s is too late. With a pause of
// 1 ms the lease holds, the ping waits 105 ms, 64 progress notifications are sent, and the cancellation applies nothing.
//
// # Limits
//
// The store holds 10,000 entries, with keys of 256 and values of 65,536 characters, and the latest 100 undo steps.
package batchstore
