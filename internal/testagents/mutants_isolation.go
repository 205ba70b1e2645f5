package testagents

import (
	"net/http"

	"github.com/tidwall/gjson"
)

const needsBadServer = "it takes a server that fails in this way"

func init() {
	mutants = append(mutants, []Mutant{
		{
			Name: "needs every server to start", Rule: "golden/behaviour",
			Scenarios: []string{
				"isolation/dead-server", "isolation/initialize-fails", "isolation/initialize-refused",
				"isolation/web-page", "isolation/initialize-hangs",
			},
			Twist: diesWhen(lacks("initialize", "result")),
		},
		{
			Name: "needs every process to start", Rule: "golden/behaviour", Scenarios: []string{"isolation/dead-process"}, Special: needsBadServer,
			Twist: all(diesWhen(lacks("initialize", "result")), stdioClient{}.twist),
		},
		{
			Name: "needs every listing to succeed", Rule: "golden/behaviour", Scenarios: []string{"isolation/listing-fails", "isolation/listing-malformed"},
			Special: needsBadServer,
			Twist:   diesWhen(lacks("tools/list", "result.tools.#")),
		},
		{
			Name: "drops a server whose resources cannot be listed", Rule: "golden/behaviour", Scenarios: []string{"isolation/side-listings-fail"},
			Special: needsBadServer,
			Twist: onWire(func(r *request) (*http.Response, error) {
				if r.rpc() == "tools/list" {
					if _, answer := r.sibling(rpcRequest("resources/list", "{}")).sendAside(); gjson.Get(answer, "error.code").Int() == -32603 {
						return r.answer(http.StatusInternalServerError, ""), nil
					}
				}
				return r.send()
			}),
		},
		{
			Name: "closes every connection when one breaks", Rule: "loop/runs-calls", Scenarios: []string{"isolation/server-goes-down"},
			Twist: withMemory(func(r *request, broken *memo) (*http.Response, error) {
				if broken.get() != "" {
					return nil, http.ErrServerClosed
				}
				response, err := r.send()
				if err != nil {
					broken.keep(err.Error())
				}
				return response, err
			}),
		},
		{
			Name: "reports success when no server starts", Rule: "outcome/no-false-success", Scenarios: []string{"isolation/no-server-left"},
			Special: needsBadServer,
			Twist:   all(diesWhen(lacks("initialize", "result")), claimingSuccess),
		},
	}...)
}

// lacks reports whether a request of this method got no JSON answer with something at the path.
func lacks(method, path string) answerTest {
	return func(r *request, response *http.Response) bool {
		return r.rpc() == method && (response == nil || !isEventStream(response) && !gjson.Get(peek(response), path).Exists())
	}
}
