// Package schema holds the JSON Schema of scenario files, for editors.
//
// Its tests generate the schema and the look-up pages in docs/reference from the kit's types, struct tags, doc comments and
// rules. After a change to those, run
//
//	go test ./schema -update
package schema
