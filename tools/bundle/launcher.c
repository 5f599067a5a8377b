/* Starts the provider on Windows, with the Python beside it.
 *
 * Python runs in this same process. A second one would outlive a CLI that is killed, since its
 * parent would be this launcher. The build defines PYTHON_DLL.
 */
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#define LONGEST_PATH 32768

static wchar_t *format(const wchar_t *pattern, const wchar_t *path) {
  size_t size = wcslen(pattern) + wcslen(path);
  wchar_t *text = calloc(size, sizeof *text);
  swprintf(text, size, pattern, path);
  return text;
}

int wmain(int count, wchar_t **given) {
  static wchar_t path[LONGEST_PATH];
  GetModuleFileNameW(NULL, path, LONGEST_PATH);
  wchar_t *launcher_option = format(L"launcher=%ls", path);
  *wcsrchr(path, L'\\') = 0;

  /* Libraries come from the zip and from Windows, never from the PATH or the working folder. */
  DWORD search = LOAD_LIBRARY_SEARCH_USER_DIRS | LOAD_LIBRARY_SEARCH_SYSTEM32;
  SetDefaultDllDirectories(search);
  AddDllDirectory(format(L"%ls\\_internal\\bin", path));
  HMODULE python = LoadLibraryExW(format(L"%ls\\_internal\\bin\\" PYTHON_DLL, path), NULL, search);
  if (!python) {
    /* Terraform shows a plugin's first line of output when it is not a handshake. */
    printf("Cannot load Python from _internal (error %lu). Keep this file with the rest of its zip.\n",
           GetLastError());
    return 1;
  }

  /* Python heeds the first two even with -I. Without the third, OpenSSL would read its settings
   * from a folder of the machine that built it, which any local user could create. */
  _wputenv(L"PYTHONEXECUTABLE=");
  _wputenv(L"__PYVENV_LAUNCHER__=");
  _wputenv(L"OPENSSL_CONF=NUL");

  wchar_t *own[] = {
      given[0], L"-I", L"-S", L"-B", L"-X", L"utf8", L"-X", L"pinned_libraries",
      L"-X", launcher_option, format(L"%ls\\_internal\\start.pyc", path),
  };
  int own_count = sizeof own / sizeof *own;
  wchar_t **arguments = calloc(own_count + count, sizeof *arguments);
  memcpy(arguments, own, sizeof own);
  memcpy(arguments + own_count, given + 1, (count - 1) * sizeof *given);
  int (*run)(int, wchar_t **) = (void *)GetProcAddress(python, "Py_Main");
  return run(own_count + count - 1, arguments);
}
