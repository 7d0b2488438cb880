package dashboard_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestTheEditorPreviewsADraftAndShowsWhereItFails(t *testing.T) {
	server, tenant := setUp(t)
	endpoint := tenant.Endpoint(blackbox.NewReceiver(t), J{"transform": `{"n": message.data.m}`})
	id := tenant.Publish("order.paid", `{"n":1.10,"note":"<b>"}`)
	endpoint.WaitDeliveries("failed")
	v, editor := signedIn(t, server, newToken(tenant, "manage").Str("token")), endpointPage(tenant, endpoint)+"/transform"

	opened := v.get(editor).expect(http.StatusOK)
	assert.Contains(t, opened.textAt("fault"), `line 1, column 19: the message has no field "m"`)
	assert.Equal(t, ".m", textOf(opened.elements("mark")[0]))
	form := opened.form(editor)
	require.Equal(t, id, form.Get("sample"), "the message that failed comes first")

	form.Set("transform", "{\"é\": 1,\r\n \"é\": nothing}")
	refused := v.post(editor, form).expect(http.StatusUnprocessableEntity)
	assert.Contains(t, refused.textAt("about-transform"), "Line 2, column 7")
	assert.Equal(t, "nothing", textOf(refused.elements("mark")[0]))

	const mended = `[message.type, message.data.n, message.data.?note]`
	form.Set("transform", mended)
	previewed := v.post(editor+"/preview", form).expect(http.StatusOK)
	assert.Equal(t, `[ "order.paid", 1.10, "<b>" ]`, previewed.textAt("body"))
	assert.NotEqual(t, mended, endpoint.Read().Str("transform"))
	form.Set("data", `{"n": 2}`)
	assert.Equal(t, `[ "order.paid", 2, null ]`, v.post(editor+"/preview", form).textAt("body"))
	form.Set("data", `{n: 2}`)
	assert.Contains(t, v.post(editor+"/preview", form).textAt("fault"), "not JSON")

	endpoint.Update(J{"transform": `"theirs"`})
	conflict := v.post(editor, previewed.form(editor)).expect(http.StatusConflict)
	assert.Contains(t, conflict.text(), `It is now: "theirs"`)
	assert.Contains(t, v.post(editor, conflict.form(editor)).expect(http.StatusOK).text(), "was saved")
	assert.Equal(t, mended, endpoint.Read().Str("transform"))

	endpoint.Update(J{"locked": []string{"transform"}})
	locked := v.get(editor)
	assert.NotContains(t, locked.text(), "Save the transform")
	assert.Equal(t, previewed.textAt("body"), v.post(editor+"/preview", locked.form(editor)).textAt("body"))
	tenant.Delete("/messages/" + id + "/payload").Expect(http.StatusNoContent)
	assert.Contains(t, v.post(editor+"/preview", locked.form(editor)).textAt("fault"), "no longer there")
}
