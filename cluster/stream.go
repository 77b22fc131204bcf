package cluster

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/tactus-netcode/tactus/store"
)

const (
	// slowestWrite, in bytes a second, stretches the timeout of a large write.
	slowestWrite = 2 << 20
	// batchWindow is how many messages of a batch are sent unacknowledged. It keeps them within a stream's buffer.
	batchWindow = 32
	// scanBatch is how many messages a scan asks for at a time.
	scanBatch = 256
)

// errChanged reports that a write's condition did not hold, or that another write to its subject was under way.
var errChanged = errors.New("written by someone else meanwhile")

// A stream is read from its leader only, and written on conditions. Its subjects are given without their prefix.
type stream struct {
	js     jetstream.JetStream
	handle jetstream.Stream
	prefix string
}

// openStream creates the stream unless it exists, so that an operator's changes to it stay.
func (b *bus) openStream(ctx context.Context, prefix string, config jetstream.StreamConfig) (*stream, error) {
	config.Subjects = []string{prefix + ">"}
	config.Replicas = b.Replicas
	config.AllowRollup = true
	config.AllowMsgTTL = true
	config.Discard = jetstream.DiscardNew
	if config.Replicas == 0 {
		config.Replicas = 1
		if b.conn.ConnectedClusterName() != "" {
			config.Replicas = 3
		}
	}
	s := &stream{js: b.js, prefix: prefix}
	err := retry(ctx, func() (err error) {
		s.handle, err = withTimeout(ctx, writeTimeout, func(ctx context.Context) (jetstream.Stream, error) {
			handle, err := b.js.Stream(ctx, config.Name)
			if errors.Is(err, jetstream.ErrStreamNotFound) {
				return b.js.CreateStream(ctx, config)
			}
			return handle, err
		})
		// Servers that are still finding each other also report too few peers, as a bad request.
		const noPeers, notClustered = 10005, 10074
		if api, ok := errors.AsType[*jetstream.APIError](err); ok &&
			(api.Code == http.StatusBadRequest && api.ErrorCode != noPeers || api.ErrorCode == notClustered) {
			return final{err}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the stream %s with %d replicas: %w", config.Name, config.Replicas, err)
	}
	if has := s.handle.CachedInfo().Config; has.MaxMsgsPerSubject != config.MaxMsgsPerSubject || has.MaxAge != 0 ||
		has.Discard != config.Discard || has.AllowAtomicPublish != config.AllowAtomicPublish || has.AllowDirect ||
		has.Storage != jetstream.FileStorage || has.Retention != jetstream.LimitsPolicy {
		return nil, fmt.Errorf("the stream %s has settings that could lose data: it needs file storage, retention limits, "+
			"max_msgs_per_subject %d, no max_age, discard new, allow_atomic %t and no allow_direct",
			config.Name, config.MaxMsgsPerSubject, config.AllowAtomicPublish)
	}
	return s, nil
}

// findStream returns nil if there is no such stream.
func (b *bus) findStream(ctx context.Context, name string) (jetstream.Stream, error) {
	handle, err := withTimeout(ctx, readTimeout, func(ctx context.Context) (jetstream.Stream, error) { return b.js.Stream(ctx, name) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	}
	return handle, err
}

// token makes any text one token of a subject.
func token(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

// last returns a subject's newest message, or the zero message. A leader that has just been replaced may still
// answer, so only a write that is conditional on the result proves it current.
func (s *stream) last(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	return orNone(withTimeout(ctx, readTimeout, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.handle.GetLastMsgForSubject(ctx, s.prefix+subject)
	}))
}

// next returns a subject's first message at or after a sequence, or the zero message.
func (s *stream) next(ctx context.Context, subject string, from uint64) (*jetstream.RawStreamMsg, error) {
	return orNone(withTimeout(ctx, readTimeout, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.handle.GetMsg(ctx, from, jetstream.WithGetMsgSubject(s.prefix+subject))
	}))
}

func orNone(msg *jetstream.RawStreamMsg, err error) (*jetstream.RawStreamMsg, error) {
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return new(jetstream.RawStreamMsg), nil
	}
	return msg, err
}

// list finds each subject that is kind and one token, and returns the decoded tokens in no order.
func (s *stream) list(ctx context.Context, kind string) (texts []string, err error) {
	info, err := withTimeout(ctx, patience/2, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		return s.handle.Info(ctx, jetstream.WithSubjectFilter(s.prefix+kind+"*"))
	})
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		if text, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(subject, s.prefix+kind)); err == nil {
			texts = append(texts, string(text))
		}
	}
	return texts, nil
}

// scan calls visit with each message that the subjects hold, until the stream has no more or visit fails.
func (s *stream) scan(ctx context.Context, subjects []string, visit func(subject string, sequence uint64, data []byte) error) error {
	config := jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: patience}
	for _, subject := range subjects {
		config.FilterSubjects = append(config.FilterSubjects, s.prefix+subject)
	}
	consumer, err := withTimeout(ctx, writeTimeout, func(ctx context.Context) (jetstream.Consumer, error) {
		return s.handle.CreateConsumer(ctx, config)
	})
	if err != nil {
		return err
	}
	for left := consumer.CachedInfo().NumPending; left > 0; {
		msgs, err := fetch(ctx, consumer, int(min(left, scanBatch)))
		if err != nil || len(msgs) == 0 {
			return err
		}
		left -= uint64(len(msgs))
		for _, msg := range msgs {
			meta, err := msg.Metadata()
			if err != nil {
				return err
			}
			if err := visit(strings.TrimPrefix(msg.Subject(), s.prefix), meta.Sequence.Stream, msg.Data()); err != nil {
				return err
			}
		}
	}
	return nil
}

// fetch returns the messages that are waiting. The library buffers the whole batch, so returning early leaks nothing.
func fetch(ctx context.Context, consumer jetstream.Consumer, most int) (msgs []jetstream.Msg, err error) {
	batch, err := consumer.FetchNoWait(most)
	if err != nil {
		return nil, err
	}
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case msg, more := <-batch.Messages():
			if !more {
				return msgs, batch.Error()
			}
			msgs = append(msgs, msg)
		}
	}
}

func (s *stream) message(subject string, data []byte) *nats.Msg {
	return &nats.Msg{Subject: s.prefix + subject, Data: data, Header: nats.Header{}}
}

// A condition holds while a subject's newest message has this sequence. Zero stands for no message.
type condition struct {
	subject  string
	sequence uint64
}

// onlyIf has the stream refuse msg, and the rest of its batch, unless c holds.
func (s *stream) onlyIf(c condition, msg *nats.Msg) *nats.Msg {
	msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(c.sequence, 10))
	msg.Header.Set(jetstream.ExpectedLastSubjSeqSubjHeader, s.prefix+c.subject)
	return msg
}

// expiring makes msg the only one of its subject, and has NATS remove it after ttl.
func expiring(ttl time.Duration, msg *nats.Msg) *nats.Msg {
	msg.Header.Set(jetstream.MsgRollup, jetstream.MsgRollupSubject)
	msg.Header.Set(jetstream.MsgTTLHeader, ttl.String())
	return msg
}

// write stores all the messages or none, and returns the first one's sequence. The others follow it with no gap.
func (s *stream) write(ctx context.Context, msgs ...*nats.Msg) (first uint64, err error) {
	timeout := writeTimeout
	for _, msg := range msgs {
		timeout += time.Duration(len(msg.Data))*time.Second/slowestWrite + 10*time.Millisecond
	}
	last, err := withTimeout(ctx, timeout, func(ctx context.Context) (uint64, error) {
		if len(msgs) == 1 {
			ack, err := s.js.PublishMsg(ctx, msgs[0], jetstream.WithRetryAttempts(0))
			if err != nil {
				return 0, err
			}
			return ack.Sequence, nil
		}
		return s.writeBatch(ctx, msgs, timeout)
	})
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		switch api.ErrorCode {
		case jetstream.JSErrCodeStreamWrongLastSequence, jetstream.JSErrCodeStreamWrongLastSequenceConstant:
			err = errChanged
		case jetstreamext.JSErrCodeBatchPublishExceedsLimit:
			err = final{fmt.Errorf("%w: it takes %d messages, so raise jetstream.limits.batch.max_msgs in NATS: %v", store.ErrInvalid, len(msgs), err)}
		}
	}
	if err != nil {
		return 0, err
	}
	return last + 1 - uint64(len(msgs)), nil
}

// writeBatch returns the last message's sequence. The library ignores ctx until that message, so it runs on a goroutine
// that is abandoned if ctx ends. That is safe, since only the last message commits the batch.
func (s *stream) writeBatch(ctx context.Context, msgs []*nats.Msg, timeout time.Duration) (uint64, error) {
	var ack *jetstreamext.BatchAck
	done := make(chan error, 1)
	go func() {
		var err error
		ack, err = jetstreamext.PublishMsgBatch(ctx, s.js, msgs, jetstreamext.BatchFlowControl{AckEvery: batchWindow, AckTimeout: timeout})
		done <- err
	}()
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case err := <-done:
		if err != nil {
			return 0, err
		}
		return ack.Sequence, nil
	}
}
