package deploy

import (
	"encoding/json"
	"errors"
	"image"
	"strings"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/heatmap"
	promquery "github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

type dataSource struct {
	UID, Type, URL string
	JSONData       struct {
		Exemplars []struct {
			Name string
			UID  string `yaml:"datasourceUid"`
		} `yaml:"exemplarTraceIdDestinations"`
	} `yaml:"jsonData"`
}

// dataSources returns those that are provisioned, by uid.
func dataSources(t *testing.T) map[string]dataSource {
	t.Helper()
	var file struct{ Datasources []dataSource }
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "grafana/provisioning/datasources/hookline.yml")), &file))
	sources := map[string]dataSource{}
	for _, source := range file.Datasources {
		sources[source.UID] = source
	}
	return sources
}

// parseDashboard refuses what Grafana's schemas do not have, or have in another type.
//
//nolint:staticcheck // the schema that replaces this one is not yet the default of the profile's Grafana
func parseDashboard(text string) (parsed dashboard.Dashboard, err error) {
	err = errors.Join(new(dashboard.Dashboard).UnmarshalJSONStrict([]byte(text)), json.Unmarshal([]byte(text), &parsed))
	err = errors.Join(err, parsed.Validate())
	for _, config := range gjson.Get(text, "panels.#.fieldConfig").Array() { // of which a panel checks only "custom"
		err = errors.Join(err, new(dashboard.FieldConfigSource).UnmarshalJSONStrict([]byte(config.Raw)))
	}
	for _, query := range gjson.Get(text, "panels.#.targets|@flatten").Array() { // which a panel reads before it knows its data source
		err = errors.Join(err, new(promquery.Dataquery).UnmarshalJSONStrict([]byte(query.Raw)))
	}
	if err != nil && strings.TrimSpace(err.Error()) == "" { // the SDK returns its list of faults also when that is empty
		err = nil
	}
	return parsed, err
}

func TestTheDashboardFitsGrafanasSchemasAndLeadsToTraces(t *testing.T) {
	t.Parallel()
	cog.NewRuntime().RegisterPanelcfgVariant(heatmap.VariantConfig())
	cog.NewRuntime().RegisterPanelcfgVariant(stat.VariantConfig())
	cog.NewRuntime().RegisterPanelcfgVariant(timeseries.VariantConfig())
	text, sources := read(t, "grafana/dashboards/delivery.json"), dataSources(t)
	parsed, err := parseDashboard(text)
	require.NoError(t, err)
	for _, field := range []string{"refresh", "gridPos", "unit", "legendFormat", "calculate"} {
		_, err := parseDashboard(strings.Replace(text, `"`+field+`"`, `"misspelt"`, 1))
		require.ErrorContains(t, err, "misspelt", "the check itself, at %s", field)
	}

	require.NotEmpty(t, parsed.Panels)
	places := map[uint32]image.Rectangle{}
	for _, item := range parsed.Panels {
		panel, at := item.Panel, item.Panel.GridPos
		_, checked := cog.ConfigForPanelcfgVariant(panel.Type)
		assert.True(t, checked, "register the schema of %s", panel.Type)
		assert.Equal(t, *panel.Datasource.Type, sources[*panel.Datasource.Uid].Type, *panel.Title)

		place := image.Rect(int(at.X), int(at.Y), int(at.X+at.W), int(at.Y+at.H))
		for id, other := range places {
			assert.False(t, id == *panel.Id || place.Overlaps(other), "%s has the id or the place of panel %d", *panel.Title, id)
		}
		places[*panel.Id] = place
	}
	for _, panel := range gjson.Get(text, `panels.#(type!="stat")#`).Array() {
		if panel.Get(`targets.#(expr%"*_bucket*")`).Exists() {
			assert.True(t, panel.Get("targets.#(exemplar==true)").Exists(), "%s shows no exemplars", panel.Get("title"))
		}
	}

	destinations := sources["prometheus"].JSONData.Exemplars
	require.Len(t, destinations, 1)
	assert.Equal(t, "jaeger", sources[destinations[0].UID].Type)
	assert.Equal(t, "http://jaeger:16686", sources[destinations[0].UID].URL)
}
