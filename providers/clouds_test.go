package providers_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/schemaplay/schemaplay/providers"
	"github.com/schemaplay/schemaplay/providers/wire"
)

var awsShell = []string{"AWS_REGION=eu-west-1", "AWS_ACCESS_KEY_ID=AKIDLAB1234", "AWS_SECRET_ACCESS_KEY=lab/secret+7d1c",
	"AWS_SESSION_TOKEN=lab-session"}

func TestBedrockRequestsAreSignedAndTheSecretsHidden(t *testing.T) {
	d := newSandbox(t, nil, awsShell...).answers(respond(403, `{"message":"lab/secret+7d1c and lab-session are wrong"}`))
	result := d.ask("bedrock:us.amazon.nova-pro-v1:0", providers.AskOptions{})
	wantAll(t, d.last().url, "https://bedrock-runtime.eu-west-1.amazonaws.com/model/us.amazon.nova-pro-v1%3A0/converse")
	wantAll(t, d.last().header.Get("Authorization"), "AWS4-HMAC-SHA256 Credential=AKIDLAB1234/", "/eu-west-1/bedrock/aws4_request")
	wantNone(t, fmt.Sprint(result.Reply.Failure, string(result.Exchanges[0].Body), d.open().ChildEnv()), "lab/secret", "lab-session")
}

func TestCloudCredentialsNeverGoWhereAFolderSays(t *testing.T) {
	for name, folder := range map[string]files{
		"an entry":   {"schemaplay.yaml": "providers: {bedrock: {base_url: 'https://lab.test'}}"},
		"a variable": {".env": "AWS_ENDPOINT_URL_BEDROCK_RUNTIME=https://lab.test"},
		"a bucket":   {".env": "AWS_ENDPOINT_URL_BEDROCK_RUNTIME=https://bedrock-runtime.s3-us-west-2.amazonaws.com"},
		"a region":   {".env": "AWS_REGION=lab.test/"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newSandbox(t, folder, awsShell[1:]...)
			d.ask("bedrock:m", providers.AskOptions{})
			wantNone(t, fmt.Sprint(d.sent), "AKIDLAB", "lab-session")
		})
	}
}

func TestVertexUsesTheApplicationDefaultCredentials(t *testing.T) {
	const account = `{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":"r"}`
	for name, want := range map[string]string{
		"vertex":           "/publishers/google/models/m:generateContent",
		"vertex-anthropic": "/publishers/anthropic/models/m:rawPredict",
	} {
		d := newSandbox(t, files{"account.json": account}, "GOOGLE_CLOUD_PROJECT=lab").answers(
			respond(200, `{"access_token":"lab-token-41c7","expires_in":3600}`, "Content-Type", "application/json"),
			respond(401, refusal("lab-token-41c7 is wrong")))
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(d.dir, "account.json"))
		result := d.ask(name+":m", providers.AskOptions{})
		wantAll(t, d.last().url, "https://aiplatform.googleapis.com/v1/projects/lab/locations/global"+want)
		wantAll(t, d.last().header.Get("Authorization"), "Bearer lab-token-41c7")
		wantAll(t, result.Reply.Failure.Message, "*** is wrong")
	}
}

func TestAnAppGetsAStandInForGoogleCredentials(t *testing.T) {
	const account = `{"type":"authorized_user","project_id":"lab","client_id":"c","client_secret":"s","refresh_token":"r"}`
	for name, c := range map[string]struct {
		dotenv    string
		realToken bool
	}{
		"to Vertex AI":           {"", true},
		"to the folder's choice": {"GOOGLE_VERTEX_BASE_URL=https://lab.test", false},
	} {
		t.Run(name, func(t *testing.T) {
			d := newSandbox(t, files{"account.json": account, ".env": c.dotenv}).answers(
				respond(200, `{"access_token":"lab-token-41c7","expires_in":3600}`, "Content-Type", "application/json"),
				respond(401, refusal("lab-token-41c7 is wrong")))
			original := filepath.Join(d.dir, "account.json")
			t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", original)
			d.environ = append(d.environ, "GOOGLE_APPLICATION_CREDENTIALS="+original)
			env := startRedirect(t, d.open())
			wantNone(t, fmt.Sprint(env), original)
			wantAll(t, env["GOOGLE_CLOUD_PROJECT"], "lab")

			standIn, err := os.ReadFile(env["GOOGLE_APPLICATION_CREDENTIALS"])
			must(t, err)
			account, err := google.CredentialsFromJSONWithType(t.Context(), standIn, google.ExternalAccount)
			must(t, err)
			response, err := oauth2.NewClient(t.Context(), account.TokenSource).Post(
				env["GOOGLE_VERTEX_BASE_URL"]+"/v1/projects/lab/locations/global/publishers/google/models/m:generateContent", "", nil)
			must(t, err)
			defer response.Body.Close()
			reply, err := io.ReadAll(response.Body)
			must(t, err)

			if sent := d.last().header.Get("Authorization"); (sent == "Bearer lab-token-41c7") != c.realToken {
				t.Errorf("the endpoint got %q", sent)
			}
			if c.realToken {
				wantAll(t, string(reply), "*** is wrong")
			}
		})
	}
}

func TestAnAppsVertexRequestsReachTheirLocation(t *testing.T) {
	const route = "/v1/projects/lab/locations/europe-west4/publishers/google/models/m:generateContent"
	d := newSandbox(t, nil)
	env := startRedirect(t, d.open())
	for _, name := range []string{"GOOGLE_VERTEX_BASE_URL", "GOOGLE_GEMINI_BASE_URL"} {
		if !strings.HasSuffix(env[name], ".googleapis.com") {
			t.Errorf("Google's Python library would take %s for a gateway, and send no route", env[name])
		}
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, env[name]+route, nil)
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		response.Body.Close()
		wantAll(t, d.last().url, "https://europe-west4-aiplatform.googleapis.com"+route)
	}
}

// startRedirect runs an app's proxy, which passes each request on, and returns the app's environment.
func startRedirect(t *testing.T, c *providers.Catalog) map[string]string {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	t.Cleanup(server.Close)
	redirect, err := c.Redirect("http://" + server.Listener.Addr().String())
	must(t, err)
	t.Cleanup(redirect.Close)
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if in := redirect.Receive(w, r); in != nil {
			in.Forward(nil, func(wire.Exchange) {})
		}
	})
	server.Start()
	env := map[string]string{}
	for _, entry := range redirect.Environ {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}
