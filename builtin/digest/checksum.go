package digest

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash/crc32"

	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
)

func init() {
	declare.Register(declare.Function{
		Sig: "crc32(data BINARY) BIGINT", Traits: declare.Safe, Doc: "Returns the CRC-32 checksum.",
		Examples: "crc32('abc') => 891568578",
		Kernel:   kernel.Pure1(func(data []byte) int64 { return int64(crc32.ChecksumIEEE(data)) }),
	}, declare.Function{
		Sig: "md5(data BINARY) STRING", Traits: declare.Safe, Doc: "Returns the MD5 digest, in hexadecimal.",
		Examples: "md5('abc') => 900150983cd24fb0d6963f7d28e17f72",
		Kernel:   kernel.Append1(func(dst, data []byte) []byte { return hex.AppendEncode(dst, new(md5.Sum(data))[:]) }),
	}, declare.Function{
		Sig: "sha1(data BINARY) STRING", Aliases: "sha", Traits: declare.Safe, Doc: "Returns the SHA-1 digest, in hexadecimal.",
		Examples: "sha1('abc') => a9993e364706816aba3e25717850c26c9cd0d89d",
		Kernel:   kernel.Append1(func(dst, data []byte) []byte { return hex.AppendEncode(dst, new(sha1.Sum(data))[:]) }),
	}, declare.Function{
		Sig: "sha2(data BINARY, bits INT) STRING", Traits: declare.Safe,
		Doc:      "Returns the SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal. Any other size gives NULL.",
		Examples: "left(sha2('abc', 256), 16) => ba7816bf8f01cfea",
		Kernel: kernel.Text2(func(dst, data []byte, bits int32) ([]byte, error) {
			switch bits {
			case 224:
				return hex.AppendEncode(dst, new(sha256.Sum224(data))[:]), nil
			case 0, 256:
				return hex.AppendEncode(dst, new(sha256.Sum256(data))[:]), nil
			case 384:
				return hex.AppendEncode(dst, new(sha512.Sum384(data))[:]), nil
			case 512:
				return hex.AppendEncode(dst, new(sha512.Sum512(data))[:]), nil
			}
			return nil, kernel.ErrNull
		}),
	})
}
