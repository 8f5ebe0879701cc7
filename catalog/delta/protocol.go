package delta

import (
	"slices"
	"strings"
)

type protocol struct {
	MinReaderVersion int32    `json:"minReaderVersion" flint:"minReaderVersion"`
	MinWriterVersion int32    `json:"minWriterVersion" flint:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures,omitzero" flint:"readerFeatures"`
	WriterFeatures   []string `json:"writerFeatures,omitzero" flint:"writerFeatures"`
}

// The versions from which features are listed.
const (
	listingReader = 3
	listingWriter = 7
)

// feature is something that the writers of a table have to know, and perhaps its readers.
type feature struct {
	name string
	// reader and writer are the least versions that have it.
	reader, writer int32
}

var (
	appendOnlyFeature     = feature{"appendOnly", 1, 2}
	invariantsFeature     = feature{"invariants", 1, 2}
	checkFeature          = feature{"checkConstraints", 1, 3}
	feedFeature           = feature{"changeDataFeed", 1, 4}
	generatedFeature      = feature{"generatedColumns", 1, 4}
	mappingFeature        = feature{"columnMapping", 2, 5}
	defaultsFeature       = feature{"allowColumnDefaults", 1, listingWriter}
	commitTimeFeature     = feature{"inCommitTimestamp", 1, listingWriter}
	vectorsFeature        = feature{"deletionVectors", listingReader, listingWriter}
	ntzFeature            = feature{"timestampNtz", listingReader, listingWriter}
	wideningFeature       = feature{"typeWidening", listingReader, listingWriter}
	variantFeature        = feature{"variantType", listingReader, listingWriter}
	variantPreviewFeature = feature{"variantType-preview", listingReader, listingWriter}
)

// features are all that Flint has. A table that uses identity columns is refused when it is written.
var features = []feature{
	appendOnlyFeature, invariantsFeature, checkFeature, feedFeature, generatedFeature, mappingFeature, defaultsFeature,
	commitTimeFeature, vectorsFeature, ntzFeature, wideningFeature, variantFeature, variantPreviewFeature,
	{"identityColumns", 1, 6},
	{"domainMetadata", 1, listingWriter},
	{"typeWidening-preview", listingReader, listingWriter},
	{"variantShredding", listingReader, listingWriter},
	{"variantShredding-preview", listingReader, listingWriter},
	{"v2Checkpoint", listingReader, listingWriter},
	{"vacuumProtocolCheck", listingReader, listingWriter},
}

func featureNamed(name string) (feature, bool) {
	at := slices.IndexFunc(features, func(f feature) bool { return strings.EqualFold(f.name, name) })
	if at < 0 {
		return feature{}, false
	}
	return features[at], true
}

func unknownAmong(names []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, isKnown := featureNamed(name)
		return isKnown
	}), ", ")
}

func (p *protocol) checkReadable(path string) error {
	if p.MinReaderVersion < 1 || p.MinReaderVersion > listingReader {
		return errProtocol.Errorf("%s needs a reader of version %d, and Flint's is %d", path, p.MinReaderVersion, listingReader)
	}
	if unknown := unknownAmong(p.ReaderFeatures); unknown != "" {
		return errReadFeatures.Errorf("%s can be read only with features that Flint lacks: %s", path, unknown)
	}
	return nil
}

func (p *protocol) checkWritable(path string) error {
	if p.MinWriterVersion > listingWriter {
		return errProtocol.Errorf("%s needs a writer of version %d, and Flint's is %d", path, p.MinWriterVersion, listingWriter)
	}
	if unknown := unknownAmong(p.WriterFeatures); unknown != "" {
		return errWriteFeatures.Errorf("%s can be written only with features that Flint lacks: %s", path, unknown)
	}
	return nil
}

// featureNames returns those that the protocol lists, or that its versions imply.
func (p *protocol) featureNames() []string {
	names := append([]string{}, p.WriterFeatures...)
	for _, f := range features {
		if p.MinWriterVersion < listingWriter && f.writer <= p.MinWriterVersion && f.reader <= p.MinReaderVersion {
			names = append(names, f.name)
		}
	}
	return names
}

func (p *protocol) has(f feature) bool { return slices.Contains(p.featureNames(), f.name) }

// with returns the least protocol that also has a feature, which is p itself if that has.
func (p *protocol) with(f feature) *protocol {
	if p.has(f) {
		return p
	}
	return p.raised(f.reader, f.writer, f.name)
}

// raised returns the protocol with at least some versions, and some further features.
func (p *protocol) raised(reader, writer int32, more ...string) *protocol {
	next := &protocol{MinReaderVersion: max(p.MinReaderVersion, reader), MinWriterVersion: max(p.MinWriterVersion, writer)}
	if next.MinReaderVersion == listingReader {
		next.MinWriterVersion = listingWriter
		next.ReaderFeatures = []string{}
	}
	if next.MinWriterVersion == listingWriter {
		next.WriterFeatures = append(p.featureNames(), more...)
	}
	for _, name := range next.WriterFeatures {
		if f, _ := featureNamed(name); f.reader > 1 && next.ReaderFeatures != nil {
			next.ReaderFeatures = append(next.ReaderFeatures, name)
		}
	}
	return next
}
