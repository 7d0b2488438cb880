package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/convert"
)

const (
	brokerPaused = "broker.paused"
	brokerTLS    = "broker.tls"
	keepHint     = "Leave this empty to keep the present one."
)

var (
	brokerBasics = []field{
		{Name: "broker.url", Label: "Broker", Control: code, Required: true, Placeholder: "kafka://a:9092,b:9092", Hint: "Or nats://host:4222, for JetStream."},
		{Name: "broker.topic", Label: "Topic or subject", Control: code, Required: true, Placeholder: "events"},
		{Name: "name", Label: "Name", Control: line},
		{Name: "type", Label: "Type of its messages", Control: code, Hint: "Or the start of it. Empty if each record has its whole type."},
		{Name: "type_header", Label: "Header with the type", Control: code, Placeholder: "type", Hint: "A record also has the headers :key, :topic and :partition."},
		{Name: "type_pointer", Label: "Or a pointer to the type in the body", Control: code, Placeholder: "/type"},
		{Name: "tenant_header", Label: "Header with the tenant", Control: code, Hint: "Without one, all records are this tenant’s."},
		{Name: "tenant_pointer", Label: "Or a pointer to the tenant", Control: code},
		{Name: "ordering_key_header", Label: "Header with the ordering key", Control: code, Placeholder: ":key"},
		{Name: "ordering_key_pointer", Label: "Or a pointer to the ordering key", Control: code},
		{Name: "id_header", Label: "Header with an id", Control: code, Hint: "Repeats of an id are dropped."},
		{Name: "id_pointer", Label: "Or a pointer to the id", Control: code},
		{Name: brokerPaused, Label: "Consuming", Hint: "Records stay in the broker meanwhile.", Control: checks, Choices: []choice{{"yes", "Pause it"}}},
	}
	brokerSecrets = []field{
		{Name: "broker.username", Label: "Username", Control: code, Hint: keepHint},
		{Name: "broker.password", Label: "Password", Control: password, Autocomplete: "new-password", Hint: keepHint},
		{Name: "broker.token", Label: "Or a NATS token", Control: password, Autocomplete: "new-password", Hint: keepHint},
		{Name: "broker.nkey", Label: "Or a NATS seed or credentials file", Control: lines, Hint: keepHint},
		{Name: "broker.tls.key", Label: "Key of the client certificate", Control: lines, Hint: keepHint},
	}
	forgetField   = field{Name: "forget", Label: "Saved credentials", Hint: "Any that you type here are saved instead.", Control: checks, Choices: []choice{{"yes", "Drop them"}}}
	brokerDetails = slices.Concat([]field{
		{Name: "broker.consumer", Label: "Group or durable consumer", Control: code, Hint: "By default one of this source’s own."},
		{Name: "broker.start", Label: "Where a new one begins", Control: menu, Choices: []choice{{"", "At the oldest record"}, {"now", "From now on"}}},
	}, brokerSecrets[:4], []field{
		{Name: "broker.mechanism", Label: "Kafka’s SASL mechanism", Control: menu, Choices: []choice{{"", "PLAIN"}, {"scram-sha-256", "SCRAM-SHA-256"}, {"scram-sha-512", "SCRAM-SHA-512"}}},
		{Name: brokerTLS, Label: "Connection", Control: checks, Choices: []choice{{"yes", "Use TLS"}}},
		{Name: "broker.tls.ca", Label: "Private authority", Control: lines, Wide: true, Hint: "In PEM. Empty for the system’s."},
		{Name: "broker.tls.certificate", Label: "Client certificate", Control: lines},
	}, brokerSecrets[4:])
	brokerFields = slices.Concat(brokerBasics, brokerDetails)

	brokerForm = sourceForm{
		fields: brokerFields, render: renderBroker, read: readBroker, created: "The source was created.",
	}
)

func prefillBroker(v *visit, b *api.SourceBrokerFields) {
	tls := convert.ValueOr(b.TLS, api.BrokerTLS{})
	v.prefill(map[string]string{
		"broker.url": b.URL, "broker.topic": b.Topic, "broker.consumer": b.Consumer, "broker.start": string(b.Start),
		"broker.mechanism": string(b.Mechanism), "broker.tls.ca": tls.CA, "broker.tls.certificate": tls.Certificate,
	})
	for name, checked := range map[string]bool{brokerPaused: convert.ValueOr(b.Paused, false), brokerTLS: b.TLS != nil} {
		if checked {
			v.r.Form.Set(name, "yes")
		}
	}
}

// renderBroker takes nil for a new source.
func renderBroker(v *visit, s *api.Source, faults fieldErrors) error {
	if !v.who.Admin {
		return errReadOnly
	}
	form := recordForm{Title: "New source from a broker", Action: v.sourcesURL() + "/new/broker", Back: v.sourcesURL(), Faults: faults}
	form.add(v, brokerBasics...)
	for _, f := range brokerDetails {
		if s == nil && f.Hint == keepHint {
			f.Hint = ""
		}
		f = f.filled(v, faults)
		form.Folded, form.Unfolded = append(form.Folded, f), form.Unfolded || f.Error != ""
	}
	if s != nil {
		form.Source, form.Folded = s, append(form.Folded, forgetField.filled(v, faults))
		form.Title, form.Action = cmp.Or(s.Name, s.Broker.Topic), v.sourcesURL()+"/"+s.ID.String()
		form.Delete, form.Loss = form.Action+"/delete", "Its messages stay. Records that it has parked, or that wait, are deleted and never sent."
	}
	return form.render(v, sourcesSection)
}

// readBroker returns every field, so that an emptied one is cleared, but a secret only if one was typed.
func readBroker(v *visit) client.CallOption {
	tls := object{}
	broker := object{"paused": v.input(brokerPaused) != "", "tls": nil}
	source, secure := object{"broker": broker}, v.input(brokerTLS) != ""
	for _, f := range brokerFields {
		text, isSecret := v.input(f.Name), slices.ContainsFunc(brokerSecrets, func(secret field) bool { return secret.Name == f.Name })
		if f.Control == checks || (isSecret && text == "" && v.input(forgetField.Name) == "") {
			continue
		}
		if name, nested := strings.CutPrefix(f.Name, brokerTLS+"."); nested {
			tls[name], secure = text, secure || text != "" // a certificate must not be dropped for want of a tick
		} else if name, nested := strings.CutPrefix(f.Name, "broker."); nested {
			broker[name] = text
		} else {
			source[name] = text
		}
	}
	if secure {
		broker["tls"] = tls
	}
	return asTyped(source)
}
