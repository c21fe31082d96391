package sessions_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/schemaplay/schemaplay/providers/langchaingo"
	"github.com/schemaplay/schemaplay/sessions"
)

// conversation is what the program under test would send.
var conversation = []llms.MessageContent{
	llms.TextParts(llms.ChatMessageTypeSystem, "You trace parcels with one tool, track."),
	llms.TextParts(llms.ChatMessageTypeHuman, "Where is parcel P7?"),
}

// Any client that takes an [http.Client] can replay a session, with no network.
func ExampleSession_Transport() {
	session, err := sessions.Load("../testdata/format-1/retry.json")
	if err != nil {
		log.Fatal(err)
	}
	client := &http.Client{Transport: session.Transport()}

	model, err := openai.New(openai.WithHTTPClient(client),
		openai.WithBaseURL("http://localhost/v1"), openai.WithToken("none"), openai.WithModel("drifts"))
	if err != nil {
		log.Fatal(err)
	}
	reply, err := model.GenerateContent(context.Background(), conversation)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*reply.Choices[0].ToolCalls[0].FunctionCall)
	// Output: {track {"id":"P7"}}
}

// Code that takes an llms.Model can be given a recorded one.
func ExampleSession_Model() {
	session, err := sessions.Load("../testdata/format-1/retry.json")
	if err != nil {
		log.Fatal(err)
	}
	recorded, err := session.Model("sim:drifts")
	if err != nil {
		log.Fatal(err)
	}
	reply, err := langchaingo.LLM(recorded).GenerateContent(context.Background(), conversation)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Choices[0].ToolCalls[0].FunctionCall.Name)
	// Output: track
}

// A Go test can hold fixtures to today's scenarios, as `schemaplay test` does.
func ExampleTester() {
	session, err := sessions.Load("../testdata/format-1/weather.json")
	if err != nil {
		log.Fatal(err)
	}
	outcomes, err := sessions.Tester{}.Test(context.Background(), session)
	if err != nil {
		log.Fatal(err)
	}
	for _, o := range outcomes {
		fmt.Printf("%s was recorded as %s; the test is a %s\n", o.Recorded.Model, o.Recorded.Status, o.Status)
	}
	// Output:
	// sim:good was recorded as pass; the test is a pass
	// sim:skips-output-tool was recorded as fail; the test is a pass
}
