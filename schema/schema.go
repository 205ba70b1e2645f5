// Package schema holds the JSON Schema of scenario files, for editors.
//
// The schema and the reference in docs/scenarios.md are generated from the types of package scenarios,
// their struct tags and their doc comments. After a change to those, run
//
//	go test ./schema -update
package schema
