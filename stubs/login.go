package stubs

import (
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/authserver"
	"github.com/mcpconform/mcpconform/stubs/internal/mcpserver"
)

// startLogin starts a server's authorization server, and each that it will move to.
func (w *World) startLogin(spec *scenarios.Server, home *origin) (*authserver.Server, error) {
	count := 1
	for _, expiry := range spec.OAuth.Expire {
		if expiry.Move {
			count++
		}
	}
	options := authserver.Options{
		Recorder: w.recorder, Events: w.bus, Prefix: w.canaryPrefix(), Home: home.url, Resource: mcpserver.EndpointAt(home.url, spec),
	}
	var opened []*origin
	for range count {
		at, err := w.origins.open()
		if err != nil {
			return nil, err
		}
		opened, options.Origins = append(opened, at), append(options.Origins, at.url)
	}
	login := authserver.New(spec, options)
	for _, at := range opened {
		at.serve(login.At(at.url))
	}
	return login, nil
}

// Logins returns, for each server that asks for a login, the addresses at which its user consents.
func (w *World) Logins() map[string][]string {
	logins := map[string][]string{}
	for _, s := range w.servers {
		if s.login != nil {
			logins[s.spec.Name] = s.login.AuthorizationEndpoints()
		}
	}
	return logins
}
