package coding

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	const options = "key BINARY, mode STRING = 'GCM', padding STRING = 'DEFAULT', "
	declare.Register(declare.Function{
		Sig: "aes_encrypt(data BINARY, " + options + "iv BINARY = '', aad BINARY = '') BINARY", Traits: declare.Strict | declare.Volatile,
		Doc: "Encrypts with a key of 16, 24 or 32 bytes, in the mode GCM, CBC or ECB. In the first two, the result starts " +
			"with the initialisation vector, which is by default random.",
		Examples: "length(aes_encrypt('Flint', '0123456789abcdef')) => 33", Kernel: kernel.Text(encrypt),
	}, decrypting("aes_decrypt", options, "", true), decrypting("try_aes_decrypt", options, ", or gives NULL", false))
}

// ivSizes holds the modes, each with the padding that it has.
var ivSizes = map[string]int{"GCM NONE": 12, "GCM DEFAULT": 12, "CBC PKCS": 16, "CBC DEFAULT": 16, "ECB PKCS": 0, "ECB DEFAULT": 0}

// cipherOf returns an AEAD only in the mode GCM.
func cipherOf(args []*vector.Vector, row int) (block cipher.Block, gcm cipher.AEAD, ivSize int, err error) {
	if block, err = aes.NewCipher(args[1].Bytes(row)); err != nil {
		return nil, nil, 0, (kernel.InvalidParameter + ".AES_KEY_LENGTH").Errorf("a key has 16, 24 or 32 bytes, not %d", len(args[1].Bytes(row)))
	}
	mode := strings.ToUpper(string(args[2].Bytes(row)) + " " + string(args[3].Bytes(row)))
	ivSize, known := ivSizes[mode]
	switch {
	case !known:
		err = (types.UnsupportedFeature + ".AES_MODE").Errorf("AES has no mode and padding %s", mode)
	case strings.HasPrefix(mode, "GCM"):
		gcm, err = cipher.NewGCM(block)
	case len(args[len(args)-1].Bytes(row)) > 0:
		err = (types.UnsupportedFeature + ".AES_MODE_AAD").Errorf("only the mode GCM takes authenticated data")
	}
	return block, gcm, ivSize, err
}

func encrypt(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	block, gcm, ivSize, err := cipherOf(args, row)
	data, iv := args[0].Bytes(row), args[4].Bytes(row)
	switch {
	case err != nil:
		return nil, err
	case len(iv) == 0:
		iv = make([]byte, ivSize)
		_, _ = rand.Read(iv) // it never fails
	case ivSize == 0:
		return nil, (types.UnsupportedFeature + ".AES_MODE_IV").Errorf("the mode ECB takes no initialisation vector")
	case len(iv) != ivSize:
		return nil, (kernel.InvalidParameter + ".AES_IV_LENGTH").Errorf("the initialisation vector must have %d bytes", ivSize)
	}
	if dst = append(dst, iv...); gcm != nil {
		return gcm.Seal(dst, iv, data, args[5].Bytes(row)), nil
	}
	padding := aes.BlockSize - len(data)%aes.BlockSize
	dst = append(append(dst, data...), bytes.Repeat([]byte{byte(padding)}, padding)...)
	if ivSize > 0 {
		cipher.NewCBCEncrypter(block, iv).CryptBlocks(dst[ivSize:], dst[ivSize:])
		return dst, nil
	}
	for part := range slices.Chunk(dst, aes.BlockSize) {
		block.Encrypt(part, part)
	}
	return dst, nil
}

func decrypting(name, options, otherwise string, raise kernel.Raise) declare.Function {
	return declare.Function{
		Sig: name + "(data BINARY, " + options + "aad BINARY = '') BINARY", Traits: declare.Strict,
		Doc:      "Is the reverse of aes_encrypt" + otherwise + ".",
		Examples: "string(" + name + "(aes_encrypt('Flint', '0123456789abcdef'), '0123456789abcdef')) => Flint",
		Kernel: kernel.Text(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			dst, err := decrypt(dst, args, row)
			return dst, raise.Filter(err)
		}),
	}
}

func decrypt(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	block, gcm, ivSize, err := cipherOf(args, row)
	switch data := args[0].Bytes(row); {
	case err != nil:
		return nil, err
	case len(data) <= ivSize:
	case gcm != nil:
		if dst, err = gcm.Open(dst, data[:ivSize], data[ivSize:], args[4].Bytes(row)); err == nil {
			return dst, nil
		}
	case len(data)%aes.BlockSize == 0:
		if dst = append(dst, data[ivSize:]...); ivSize > 0 {
			cipher.NewCBCDecrypter(block, data[:ivSize]).CryptBlocks(dst, dst)
		} else {
			for part := range slices.Chunk(dst, aes.BlockSize) {
				block.Decrypt(part, part)
			}
		}
		if last := dst[len(dst)-1]; last >= 1 && last <= aes.BlockSize && bytes.HasSuffix(dst, bytes.Repeat([]byte{last}, int(last))) {
			return dst[:len(dst)-int(last)], nil
		}
	}
	return nil, (kernel.InvalidParameter + ".AES_CRYPTO_ERROR").Errorf("the data was not encrypted with this key and mode")
}
