"""The answers of OpenSSL 3, against which the streaming modes are checked."""

import ctypes
import functools
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_void_p

from . import BenchError
from .vectors import Vector

SET_NONCE_LENGTH, GET_TAG, SET_TAG = 0x9, 0x10, 0x11
UNSIGNED, TEXT, OCTETS = 2, 4, 5


class Parameter(ctypes.Structure):
    _fields_ = (
        ("key", c_char_p),
        ("kind", c_uint),
        ("data", c_char_p),
        ("size", c_size_t),
        ("returned", c_size_t),
    )


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL("libcrypto.so.3")


def parameters(**values: int | str | bytes) -> object:
    def one(key: str, value: int | str | bytes) -> Parameter:
        if isinstance(value, int):
            return Parameter(key.encode(), UNSIGNED, bytes(ctypes.c_uint64(value)), 8)
        kind, data = (
            (TEXT, value.encode()) if isinstance(value, str) else (OCTETS, value)
        )
        return Parameter(key.encode(), kind, data, len(data))

    return (Parameter * (len(values) + 1))(*(one(*item) for item in values.items()))


def pointer(name: str, *arguments: object) -> c_void_p:
    function = getattr(library(), name)
    function.restype = c_void_p
    result = function(*arguments)
    if not result:
        raise BenchError(f"OpenSSL's {name} failed")
    return c_void_p(result)


def do(name: str, *arguments: object) -> None:
    if getattr(library(), name)(*arguments) != 1:
        raise BenchError(f"OpenSSL's {name} failed")


def encrypt(
    name: str,
    key: bytes,
    nonce: bytes,
    plain: bytes,
    ad: bytes = b"",
    tag_length: int = 0,
) -> tuple[bytes, bytes]:
    context = pointer("EVP_CIPHER_CTX_new")
    cipher = pointer("EVP_get_cipherbyname", name.encode())
    out, tag = (
        ctypes.create_string_buffer(len(plain) + 1),
        ctypes.create_string_buffer(16),
    )
    count = byref(c_int())
    do("EVP_EncryptInit_ex", context, cipher, None, None, None)
    if tag_length:
        do("EVP_CIPHER_CTX_ctrl", context, SET_NONCE_LENGTH, len(nonce), None)
    if name.endswith("ccm"):
        do("EVP_CIPHER_CTX_ctrl", context, SET_TAG, tag_length, None)
    do("EVP_EncryptInit_ex", context, None, None, key, nonce)
    if name.endswith("ccm"):
        do("EVP_EncryptUpdate", context, None, count, None, len(plain))
    if ad:
        do("EVP_EncryptUpdate", context, None, count, ad, len(ad))
    do("EVP_EncryptUpdate", context, out, count, plain, len(plain))
    do("EVP_EncryptFinal_ex", context, tag, count)
    if tag_length:
        do("EVP_CIPHER_CTX_ctrl", context, GET_TAG, tag_length, tag)
    library().EVP_CIPHER_CTX_free(context)
    return out.raw[: len(plain)], tag.raw[:tag_length]


def mac(
    name: str,
    inner: str | None,
    key: bytes,
    data: bytes,
    length: int,
    **values: int | bytes,
) -> bytes:
    out = ctypes.create_string_buffer(length)
    inputs = (key, c_size_t(len(key)), data, c_size_t(len(data)))
    names = (name.encode(), None, inner and inner.encode(), parameters(**values))
    pointer("EVP_Q_mac", None, *names, *inputs, out, c_size_t(length), None)
    return out.raw


def digest(name: str, data: bytes, length: int) -> bytes:
    context, out = pointer("EVP_MD_CTX_new"), ctypes.create_string_buffer(length)
    do("EVP_DigestInit", context, pointer("EVP_get_digestbyname", name.encode()))
    do("EVP_DigestUpdate", context, data, c_size_t(len(data)))
    if name.startswith("shake"):
        do("EVP_DigestFinalXOF", context, out, c_size_t(length))
    else:
        do("EVP_DigestFinal", context, out, None)
    library().EVP_MD_CTX_free(context)
    return out.raw


def derive(length: int, **values: str | bytes) -> bytes:
    context = pointer("EVP_KDF_CTX_new", pointer("EVP_KDF_fetch", None, b"HKDF", None))
    out, given = (
        ctypes.create_string_buffer(length),
        parameters(digest="SHA256", **values),
    )
    do("EVP_KDF_derive", context, out, c_size_t(length), given)
    library().EVP_KDF_CTX_free(context)
    return out.raw


def answers(mode: str, given: dict[str, bytes], length: int) -> dict[str, bytes]:
    key, data = given.get("Key", b""), given.get("In", b"")
    aes, strength = f"aes-{8 * len(key)}", int.from_bytes(given.get("Strength", b""))
    match mode:
        case "aes-ctr":
            return {"CT": encrypt(f"{aes}-ctr", key, given["Counter"], given["PT"])[0]}
        case "aes-ccm" | "aes-gcm" | "chacha20-poly1305":
            inputs = key, given["Nonce"], given["PT"], given["AD"]
            text, tag = encrypt(mode.replace("aes", aes), *inputs, length)
            return {"CT": text, "Tag": tag}
        case "aes-cmac":
            return {"Tag": mac("CMAC", f"{aes}-cbc", key, data, 16)[:length]}
        case "hmac-sha256":
            return {"Tag": mac("HMAC", "SHA256", key, data, 32)[:length]}
        case "kmac":
            name, custom = f"KMAC{strength}", given["Custom"]
            return {
                "Tag": mac(name, None, key, data, length, custom=custom, size=length)
            }
        case "hkdf-sha256":
            return {
                "PRK": derive(32, mode="EXTRACT_ONLY", key=key, salt=given["Salt"]),
                "Out": derive(length, key=key, salt=given["Salt"], info=given["Info"]),
            }
        case "sha3":
            name = f"shake{strength}" if strength else f"sha3-{8 * length}"
            return {"Out": digest(name, data, length)}
    return {"Out": digest(mode, data, length)}


def vector(mode: str, length: int, **given: bytes) -> Vector:
    """Completes the inputs to a vector whose tag or output has `length` bytes."""
    sizes = ", ".join(f"{name} of {len(value)}" for name, value in given.items())
    return Vector(f"{mode} with {sizes}", {**given, **answers(mode, given, length)})
