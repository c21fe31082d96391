// Package langchain reproduces the requests, messages and control flow of Python
// LangChain's create_agent. Its functions are pure. The engine's parity test
// compares them with the releases pinned in .ci/requirements.txt.
//
// Begin with [Shape], which turns one of our requests into LangChain's, and
// [Route], which says what LangChain does with the reply.
package langchain
