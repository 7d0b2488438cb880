package deploy

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func helm(t *testing.T, values string, args ...string) *blackbox.Process {
	t.Helper()
	program, err := exec.LookPath("helm")
	if err != nil {
		pgtest.SkipOutsideCI(t, "Helm is not installed")
	}
	return blackbox.Command{Program: program, Args: append(args, absolute(t, "helm"), "--values", "-"), Stdin: values}.Run(t)
}

// render returns the chart's objects by their kind.
func render(t *testing.T, values string) map[string]gjson.Result {
	t.Helper()
	rendered := helm(t, values, "template", "hooks")
	require.Zero(t, rendered.ExitCode(), rendered.Stderr())
	objects := map[string]gjson.Result{}
	for document := range strings.SplitSeq(strings.TrimPrefix(rendered.Stdout(), "---\n"), "\n---\n") {
		var object map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		text, err := json.Marshal(object)
		require.NoError(t, err)
		objects[gjson.GetBytes(text, "kind").String()] = gjson.ParseBytes(text)
	}
	return objects
}

func TestTheChartRendersPodsThatStartAndFindEachOther(t *testing.T) {
	t.Parallel()
	const values = `{image: "hookline:1", env: {
		HOOKLINE_MAX_PAYLOAD: 2097152, HOOKLINE_ALLOW_HTTP: false, HOOKLINE_RETENTION: 0, HOOKLINE_PUBLIC_URL: null, HOOKLINE_ENDPOINT_DEFAULTS: {timeout: 3s}}}`
	linted := helm(t, values, "lint", "--strict")
	require.Zero(t, linted.ExitCode(), linted.Output())
	objects := render(t, values)
	pod := objects["Deployment"].Get("spec.template")
	container := pod.Get("spec.containers.0")
	for kind, selector := range map[string]string{"Deployment": "spec.selector.matchLabels", "PodDisruptionBudget": "spec.selector.matchLabels", "Service": "spec.selector"} {
		assert.JSONEq(t, pod.Get("metadata.labels").Raw, objects[kind].Get(selector).Raw, kind)
	}
	portNamed := func(name string) string {
		return ":" + container.Get(`ports.#(name=="`+name+`").containerPort`).String()
	}

	env, help := blackbox.Env{}, blackbox.Command{Args: []string{"serve", "--help"}}.Run(t).Stdout()
	for _, variable := range container.Get("env").Array() {
		name := variable.Get("name").String()
		require.Contains(t, help, "($"+name+")")
		if env[name] = variable.Get("value").String(); variable.Get("valueFrom.fieldRef.fieldPath").String() == "status.podIP" {
			env[name] = "127.0.0.1"
		}
	}
	require.Equal(t, portNamed(objects["Service"].Get("spec.ports.0.targetPort").String()), env["HOOKLINE_LISTEN"])
	require.Equal(t, portNamed("cluster"), env["HOOKLINE_CLUSTER_LISTEN"])
	require.Equal(t, "0", env["HOOKLINE_RETENTION"])
	unready, shutdown := duration(t, env["HOOKLINE_UNREADY_PERIOD"]), duration(t, env["HOOKLINE_SHUTDOWN_TIMEOUT"])
	assert.Equal(t, hookline.DefaultConfig().ShutdownTimeout, shutdown)
	assert.Greater(t, time.Duration(pod.Get("spec.terminationGracePeriodSeconds").Int())*time.Second, unready+shutdown)

	// These pods share a machine, so only their ports differ from the chart's.
	server := blackbox.Start(t, env, blackbox.Env{"HOOKLINE_LISTEN": "127.0.0.1:0", "HOOKLINE_CLUSTER_LISTEN": freeAddress(t)})
	server.Peer(blackbox.Env{"HOOKLINE_CLUSTER_LISTEN": freeAddress(t)}).WaitOutput("connected to a node")
	for probe, path := range map[string]string{"startupProbe": "/healthz", "livenessProbe": "/healthz", "readinessProbe": "/readyz"} {
		require.Equal(t, path, container.Get(probe+".httpGet.path").String())
		require.Equal(t, env["HOOKLINE_LISTEN"], portNamed(container.Get(probe+".httpGet.port").String()))
		blackbox.ClientAt(t, server.URL()).Get(path).Expect(http.StatusOK)
	}
	assert.Equal(t, "3s", server.Tenant(t).Post("/endpoints", blackbox.J{"url": "http://127.0.0.1:1"}).Expect(http.StatusCreated).Str("timeout"))
}

func TestTheChartNamesWhatIsWrongWithItsValues(t *testing.T) {
	t.Parallel()
	for values, remedy := range map[string]string{
		`{}`: "set image to", `{image: "hookline:1", env: {HOOKLINE_SHUTDOWN_TIMEOUT: 5m}}`: "set unreadySeconds and shutdownSeconds",
		`{image: "hookline:1", shutdownSeconds: 60s}`: "shutdownSeconds", `{image: "hookline:1", replicaCount: 3}`: "replicaCount",
	} {
		refused := helm(t, values, "template", "hooks")
		assert.Positive(t, refused.ExitCode(), values)
		assert.Contains(t, refused.Stderr(), remedy)
	}
}
