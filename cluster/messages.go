package cluster

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
)

// This file carries what the nodes' servers say to each other. Nothing of it is stored.

// fromHeader has the URL of the node that has sent an announcement.
const fromHeader = "Tactus-From"

func (b *bus) newsSubject() string { return b.Name + ".news" }

func (b *bus) questionSubject(url string) string { return b.Name + ".questions." + token(url) }

func (m member) Listen(l clusterapi.Listener) error {
	_, newsErr := m.bus.conn.Subscribe(m.bus.newsSubject(), func(msg *nats.Msg) {
		if from := msg.Header.Get(fromHeader); from != m.url {
			l.Hear(from, msg.Data)
		}
	})
	_, err := m.bus.conn.Subscribe(m.bus.questionSubject(m.url), func(msg *nats.Msg) {
		l.Answer(msg.Data, func(answer []byte) {
			_ = msg.Respond(answer) // whoever asked gives up in time
		})
	})
	return errors.Join(newsErr, err)
}

func (m member) Announce(news []byte) {
	_ = m.bus.conn.PublishMsg(&nats.Msg{Subject: m.bus.newsSubject(), Header: nats.Header{fromHeader: {m.url}}, Data: news}) // it is repeated
}

func (m member) Ask(ctx context.Context, url string, question []byte) ([]byte, error) {
	reply, err := m.bus.conn.RequestWithContext(ctx, m.bus.questionSubject(url), question)
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}
