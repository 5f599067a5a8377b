"""Private files on Windows, where a file's access list counts and its mode does not."""

import _winapi
import ctypes
import msvcrt
import os
import sys
from ctypes import byref, wintypes

assert sys.platform == "win32"  # mypy skips the rest when it checks for another system

_ADVAPI, _KERNEL = (ctypes.WinDLL(name, use_last_error=True) for name in ("advapi32", "kernel32"))
_TOKEN_QUERY, _TOKEN_USER, _SDDL_REVISION, _CREATE_NEW, _FILE_PERSISTENT_ACLS = 8, 1, 1, 1, 8


class _SecurityAttributes(ctypes.Structure):
    _fields_ = (
        ("length", wintypes.DWORD),
        ("descriptor", wintypes.LPVOID),
        ("inherit_handle", wintypes.BOOL),
    )


def create_private(path: str) -> int:
    """Give the file its access list as it is created, so that nobody can open it in between."""
    user = _user_sid()
    # The user owns it (O), it inherits nothing (P), and it allows (A) that user full access (FA).
    access_list = f"O:{user}D:P(A;;FA;;;{user})"
    descriptor = wintypes.LPVOID()
    _check(
        _ADVAPI.ConvertStringSecurityDescriptorToSecurityDescriptorW(
            access_list, _SDDL_REVISION, byref(descriptor), None
        )
    )
    attributes = _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False)
    try:
        handle = _winapi.CreateFile(
            path, _winapi.GENERIC_WRITE, 0, ctypes.addressof(attributes), _CREATE_NEW, 0, 0
        )
    except OSError as error:
        error.filename = path
        raise
    finally:
        _KERNEL.LocalFree(descriptor)
    return msvcrt.open_osfhandle(handle, os.O_WRONLY)


def drive_has_access_lists(path: str) -> bool:
    """NTFS has them. FAT and exFAT, as on most USB sticks, accept a list and do not store it."""
    flags = wintypes.DWORD()
    with open(path, "rb") as file:
        handle = wintypes.HANDLE(msvcrt.get_osfhandle(file.fileno()))
        answered = _KERNEL.GetVolumeInformationByHandleW(
            handle, None, 0, None, None, byref(flags), None, 0
        )
    return bool(answered and flags.value & _FILE_PERSISTENT_ACLS)


def _user_sid() -> str:
    process, token = wintypes.HANDLE(_winapi.GetCurrentProcess()), wintypes.HANDLE()
    _check(_ADVAPI.OpenProcessToken(process, _TOKEN_QUERY, byref(token)))
    user = (wintypes.LPVOID * 32)()  # a pointer to the SID comes first, and the SID follows
    size, text = wintypes.DWORD(ctypes.sizeof(user)), wintypes.LPWSTR()
    try:
        _check(_ADVAPI.GetTokenInformation(token, _TOKEN_USER, user, size, byref(size)))
        _check(_ADVAPI.ConvertSidToStringSidW(wintypes.LPVOID(user[0]), byref(text)))
        return str(text.value)
    finally:
        _KERNEL.LocalFree(text)
        _KERNEL.CloseHandle(token)


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
