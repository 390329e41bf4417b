"""Random inputs for the streaming modes, with their answers from OpenSSL."""

from maskbench import openssl

EDGES = (0, 16, 32, 56, 64, 72, 104, 128, 136, 144, 168)


def random_vector(name, chance):
    def size(least=0):
        """Often at the edge of some block."""
        edge = chance.choice(EDGES) + chance.randint(-3, 1)
        return max(least, chance.choice((edge, chance.randrange(400))))

    def data(least=0):
        count = size(least)
        return b"\xff" * count if chance.random() < 0.1 else chance.randbytes(count)

    def vector(length, **given):
        return openssl.vector(name, length, **given)

    def aead(tag_length, key, nonce_length):
        nonce = chance.randbytes(nonce_length)
        return vector(tag_length, Key=key, Nonce=nonce, AD=data(), PT=data())

    key = chance.randbytes(chance.choice((16, 32)))
    strength = chance.choice((128, 256)).to_bytes(2)
    match name:
        case "aes-ctr":
            # Ones at its end make the count carry.
            counter = chance.randbytes(chance.randint(0, 16)).ljust(16, b"\xff")
            return vector(0, Key=key, Counter=counter, PT=data())
        case "aes-ccm":
            return aead(chance.randrange(4, 17, 2), key, chance.randint(7, 13))
        case "aes-gcm":
            nonce_length = chance.choice((12, chance.randint(1, 50)))
            return aead(chance.choice((4, 8, 12, 13, 14, 15, 16)), key, nonce_length)
        case "chacha20-poly1305":
            return aead(16, chance.randbytes(32), 12)
        case "aes-cmac":
            return vector(chance.randint(4, 16), Key=key, In=data())
        case "hmac-sha256":
            return vector(chance.randint(4, 32), Key=data(), In=data())
        case "kmac":
            given = {"Key": data(4), "In": data(), "Custom": data()}
            return vector(size(4), Strength=strength, **given)
        case "hkdf-sha256":
            return vector(size(1), Key=data(1), Salt=data(), Info=data())
        case "sha3" if chance.random() < 0.5:
            return vector(size(1), Strength=strength, In=data())
        case "sha3":
            return vector(chance.choice((28, 32, 48, 64)), In=data())
    return vector(32, In=data())


def random_vectors(name, chance, count):
    return [random_vector(name, chance) for _ in range(count)]
