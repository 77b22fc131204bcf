package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// envelopes gives the sender of each message whose fields are packets.
var envelopes = map[protoreflect.Name]string{"ClientEnvelope": "client", "ServerEnvelope": "server"}

type packet struct {
	ID                              int
	Name, From, Channel, Capability string
}

// aspects are what the registry must say about every time field.
var aspects = []string{"owner", "unit", "zero", "monotonicity", "reset", "overflow", "comparisons"}

// timeRules holds a Time option's values by name: the aspects, and "domain".
type timeRules map[string]string

type timeField struct {
	// Own is what the field says itself. All adds what its domain says.
	Own, All timeRules
}

var soundsLikeTime = regexp.MustCompile(`(^|_)(time|timestamp|stamp|clock|tick|sequence|seq|snapshot|epoch|revision|` +
	`at|until|since|age|deadline|timeout|duration|delay|interval|lag|expiry|expire|rate|window|ttl|rtt|` +
	`second|sec|millisecond|milli|micro|nano|minute|hour|day|ms|us|ns)s?(_|$)`)

// declare reads the field's options, and refuses a field that lacks one it needs.
func (f *field) declare(d protoreflect.FieldDescriptor) error {
	options := optionsOf(d)
	most, bounded := options["most"]
	if bounded != f.Repeated || bounded && most.Uint() == 0 {
		return errors.New("a repeated field, and no other, needs a bound such as [(most) = 64]")
	}
	if bounded {
		f.Most = int(most.Uint())
	}
	if from := envelopes[d.Parent().Name()]; from != "" && f.IsNested {
		return f.declarePacket(from, options["packet"])
	}
	if option, ok := options["time"]; ok {
		return f.declareTime(option.Message())
	}
	_, excused := options["not_time"]
	ours := d.ParentFile().Package() == "tactus"
	if ours && !excused && (f.Type == "Timestamp" || !f.IsNested && soundsLikeTime.MatchString(f.Name)) {
		return errors.New("looks like a time field but is not declared: add [(time) = {domain: ...}], " +
			"or [(not_time) = true] if it is none")
	}
	return nil
}

func (f *field) declarePacket(from string, option protoreflect.Value) error {
	declared := textsOf(option)
	if declared["channel"] == "" {
		return errors.New("is a packet but is not declared: add [(packet) = {channel: ...}]")
	}
	f.Packet = &packet{
		ID: f.Number, Name: from + "_" + f.Name, From: from,
		Channel: strings.ToLower(declared["channel"]), Capability: declared["capability"],
	}
	if f.Repeated {
		f.Packet.Name = strings.TrimSuffix(f.Packet.Name, "s")
	}
	return nil
}

func (f *field) declareTime(option protoreflect.Message) error {
	own := timeRules(textsOf(protoreflect.ValueOfMessage(option)))
	domain := option.Descriptor().Fields().ByName("domain").Enum().Values().ByName(protoreflect.Name(own["domain"]))
	if domain == nil {
		return errors.New("its (time) option names no domain")
	}
	options := optionsOf(domain)
	if clockType, ok := options["clock_type"]; ok {
		f.ClockType = clockType.String()
	}
	inherited := textsOf(options["rules"])
	f.Time = &timeField{Own: own, All: timeRules{"domain": own["domain"]}}
	for _, aspect := range aspects {
		f.Time.All[aspect] = cmp.Or(own[aspect], inherited[aspect])
		if f.Time.All[aspect] == "" {
			return fmt.Errorf("neither its (time) option nor the domain %s gives its %s", own["domain"], aspect)
		}
	}
	return nil
}

// Exceptions lists where the field departs from its domain, leaving out the aspects that have a column of their own.
func (t *timeField) Exceptions() string {
	var list []string
	for _, aspect := range aspects {
		if t.Own[aspect] != "" && aspect != "unit" && aspect != "zero" {
			list = append(list, aspect+": "+t.Own[aspect])
		}
	}
	return strings.Join(list, "; ")
}

// Packets returns every packet, the client's first.
func (p *protocol) Packets() []*packet {
	var list []*packet
	for _, m := range p.Messages {
		for _, f := range m.Fields {
			if f.Packet != nil {
				list = append(list, f.Packet)
			}
		}
	}
	return list
}

func domainsOf(registry protoreflect.FileDescriptor) []timeRules {
	var list []timeRules
	values := registry.Enums().ByName("Domain").Values()
	for i := 1; i < values.Len(); i++ {
		rules := textsOf(optionsOf(values.Get(i))["rules"])
		rules["domain"] = string(values.Get(i).Name())
		list = append(list, rules)
	}
	return list
}

func optionsOf(d protoreflect.Descriptor) map[string]protoreflect.Value {
	options := map[string]protoreflect.Value{}
	d.Options().ProtoReflect().Range(func(option protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		options[string(option.Name())] = v
		return true
	})
	return options
}

// textsOf returns the strings and enum names that are set in an option. An absent option has none.
func textsOf(option protoreflect.Value) map[string]string {
	texts := map[string]string{}
	if !option.IsValid() {
		return texts
	}
	option.Message().Range(func(d protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		texts[string(d.Name())] = v.String()
		if d.Enum() != nil {
			texts[string(d.Name())] = string(d.Enum().Values().ByNumber(v.Enum()).Name())
		}
		return true
	})
	return texts
}
