package server

import (
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics returns a handler that serves Prometheus metrics, to mount where only you can reach it.
//
// Each field of [Stats] is a metric: DroppedTicks is tactus_dropped_ticks_total, and Players is tactus_players. The
// sessions are tactus_sessions, by the label transport. With them come tactus_kind_bytes_total, by the label kind, the
// histograms tactus_tick_duration_seconds and tactus_tick_lateness_seconds, and the metrics of the process and of Go's runtime.
func (s *Server) Metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		prometheus.CollectorFunc(s.collect), s.timings.duration, s.timings.lateness,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func (s *Server) collect(out chan<- prometheus.Metric) {
	st := reflect.ValueOf(s.Stats())
	for _, field := range reflect.VisibleFields(st.Type()) {
		if !field.Anonymous {
			out <- metricOf(field, st.FieldByIndex(field.Index))
		}
	}
	kinds := s.rules.Game.Kinds()
	for i, sent := range s.kindBytes() {
		out <- prometheus.MustNewConstMetric(kindBytesMetric, prometheus.CounterValue, float64(sent), kinds[i].Name)
	}
}

var kindBytesMetric = prometheus.NewDesc(
	"tactus_kind_bytes_total", "Bytes of entities and shared states sent to clients, by kind.", []string{"kind"}, nil)

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// metricOf makes a counter of a uint64 in Stats, and a gauge of an int.
func metricOf(field reflect.StructField, value reflect.Value) prometheus.Metric {
	name := "tactus_" + strings.ToLower(wordStart.ReplaceAllString(field.Name, "${1}_$2"))
	help := field.Tag.Get("help")
	if value.CanUint() {
		return prometheus.MustNewConstMetric(prometheus.NewDesc(name+"_total", help, nil, nil), prometheus.CounterValue, float64(value.Uint()))
	}
	var labels prometheus.Labels
	if transport, ok := field.Tag.Lookup("transport"); ok {
		name = "tactus_sessions"
		labels = prometheus.Labels{"transport": transport}
	}
	return prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, float64(value.Int()))
}

// timings are the histograms that all zones share.
type timings struct{ lateness, duration prometheus.Histogram }

func newTimings() timings {
	// From 65 µs to 2 s, with bounds at the intervals of 240, 120, 60 and 30 Hz.
	buckets := prometheus.ExponentialBuckets(1.0/30/512, 2, 16)
	return timings{
		lateness: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "tactus_tick_lateness_seconds", Help: "How long after its time a tick began.", Buckets: buckets,
		}),
		duration: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "tactus_tick_duration_seconds", Help: "How long a tick took, with sending its snapshots.", Buckets: buckets,
		}),
	}
}

func (t timings) observe(lateness, duration time.Duration) {
	t.lateness.Observe(lateness.Seconds())
	t.duration.Observe(duration.Seconds())
}
