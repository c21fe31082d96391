package providers_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/schemaplay/schemaplay/providers"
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
