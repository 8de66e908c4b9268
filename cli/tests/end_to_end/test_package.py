"""An installation that has been moved, the projects that use it, and the manual's walk-throughs."""
import json
import re
import shutil
import unittest

from harness import BUILD, ROOT, EndToEnd, fenced_blocks

USES_THE_POOL = """#include <poolcheck/thread_pool.hpp>
int main() {
  poolcheck::ThreadPool pool({.workers = 2, .capacity = 1024});
  return pool.submit([] { return 6 * 7; }).get() - 42;
}
"""
PROJECT = "cmake_minimum_required(VERSION 3.21)\nproject(consumer CXX)\n"
POOL_PROGRAM = "add_executable(app app.cpp)\ntarget_link_libraries(app poolcheck::pool)\n"
CTEST_FAILED = 8


def paths_inside(folder):
    """Matches where a path starts, alone or glued to a flag: /poolcheck is also a part of others."""
    return rf"(?<![\w.}}/-])(-[A-Za-z]+)?{re.escape(str(folder))}/"


class PathsInside(unittest.TestCase):
    def test_only_the_start_of_a_path_counts(self):
        for text in "/src/a", 'x "/src/a"', "c++ -I/src/a", "-isystem/src/a", "-Wl,-rpath,/src/a":
            self.assertRegex(text, paths_inside("/src"))
        for text in "/usr/src/a", "-I/usr/src/a", "${prefix}/src/a", "../src/a", "/my-own/src/a":
            self.assertNotRegex(text, paths_inside("/src"))


class Installed(EndToEnd):
    def setUp(self):
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")
        self.environment.update(PATH=f"{self.prefix / 'bin'}:{self.environment['PATH']}",
                                POOLCHECK_CACHE=str(self.folder / "cache"), CMAKE_GENERATOR="Ninja")

    def follow(self, page, typed=""):
        """Runs the page's commands, and returns what each printed."""
        lines = "".join(fenced_blocks(page, "sh")).splitlines()
        return [self.call("bash", "-c", line, status=None, typed=typed) for line in lines]

    def test_it_checks_a_pool_without_the_checkout(self):
        self.call("poolcheck", "check", "--builtin", "reference", "--time", 1)
        for file in [*self.folder.glob("cache/*.inputs"), *self.prefix.rglob("*.cmake")]:
            self.assertNotRegex(file.read_text(), paths_inside(ROOT), file)
        for file in (self.prefix / "bin/poolcheck", *self.prefix.glob("lib/*.so")):
            self.assertNotIn(f"{ROOT}/", self.call("ldd", file))

    def test_version_man_page_and_completion(self):
        version = re.search(r"poolcheck VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertEqual(self.call("poolcheck", "--version"), f"poolcheck {version}\n")
        self.assertIn(r"\-\-shard I/N", (self.prefix / "share/man/man1/poolcheck.1").read_text())
        for typed, expected in {"rep": "replay", "check --sch": "--schedules", "run --jo": "--jobs",
                                "check --builtin rv": "rvaser"}.items():
            script = f"""source moved/share/bash-completion/completions/poolcheck
                COMP_WORDS=(poolcheck {typed}); COMP_CWORD={len(typed.split())}
                _poolcheck poolcheck "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
                echo "${{COMPREPLY[*]}}" """
            self.assertEqual(self.call("bash", "-c", script), expected + "\n")

    def test_the_reference_pools_examples_run(self):
        programs = [code for code in fenced_blocks("docs/reference-pool.md", "cpp") if "main(" in code]
        self.assertTrue(programs)
        for program in programs:
            self.write("example.cpp", program)
            self.call("c++", "-std=c++20", "-pthread", "-Imoved/include", "example.cpp")
            self.call("./a.out")

    def test_five_lines_of_cmake_gate_a_pool(self):
        self.copy_example("first-bug")
        self.assertIn("[no-hang]", self.follow("docs/gating-ci.md")[-1])

    def test_a_flaky_test_ends_up_in_gdb(self):
        self.copy_example("flaky-test")
        *_, search, replay, gdb = self.follow("docs/reproducing-a-race.md", typed="backtrace\n")
        self.assertRegex(search, r"account.cpp:\d+: error: .*\[no-data-race\]")
        self.assertIn("violated: ", replay)
        self.assertRegex(gdb, r"#\d+ .*Account::withdraw .*\s+at .*account.cpp:\d+")
        self.call("poolcheck", "run", "--exe", "build/account_test", "--", "--gtest_filter=None",
                  status=3)

        self.replace("account.cpp", "if (balance_ < amount)", "if (balance() < amount)")
        self.call("cmake", "--build", "build")
        output = self.call("ctest", "--test-dir", "build", "--output-on-failure", "-R", "races",
                           status=CTEST_FAILED)
        self.assertIn("Which is: -40", output)

    def test_a_projects_own_library_is_instrumented_and_searched_in_shards(self):
        self.write("app.cpp", USES_THE_POOL)
        self.write("lib/include/count.h", "void count();")
        self.write("lib/count.cpp", "int total;\nvoid count() { total += STEP; }")
        self.write("racy.cpp", """#include <pthread.h>
            #include <count.h>
            int main() {
              pthread_t thread;
              pthread_create(&thread, nullptr, [](void* none) { return count(), none; }, nullptr);
              count();
              return pthread_join(thread, nullptr);
            }""")
        self.write("CMakeLists.txt", PROJECT + "find_package(poolcheck REQUIRED)\n" + POOL_PROGRAM + """
            enable_testing()
            add_library(count lib/count.cpp)
            target_include_directories(count PUBLIC lib/include lib)
            target_compile_definitions(count PRIVATE STEP=2)
            poolcheck_add_test(NAME racy PROGRAM racy.cpp LIBRARIES count SHARDS 2
                               OPTIONS --junit all.xml --schedules 2000 --json=all.json --github)""")
        self.call("cmake", "-B", "build")
        self.call("cmake", "--build", "build")
        self.call("build/app")
        output = self.call("ctest", "--test-dir", "build", "-j2", "--output-on-failure",
                           status=CTEST_FAILED)
        self.assertIn("1 tests failed out of 3", output)
        self.assertRegex(output, r"count.cpp:2: error: .*\[no-data-race\]")
        self.assertIn("::error title=poolcheck no-data-race-", output)
        self.assertIn('failures="1"', (self.folder / "build/all.xml").read_text())
        merged = json.loads((self.folder / "build/all.json").read_text())
        self.assertEqual((merged["verdict"], merged["shard"]["count"]), ("violated", 1))

    def test_what_cmake_would_compile_with_reaches_the_code(self):
        macros = ("DIRECTORY OLD_STYLE DIRECTORY_OPTION FLAGS NDEBUG OPTION FOR_CXX SHELL_A SHELL_B "
                  "NESTED SOURCE __STRICT_ANSI__").split()
        self.write("include/found.h", "")
        self.write("lib/CMakeLists.txt", """add_library(own own.c)
            string(APPEND CMAKE_C_FLAGS " -DC_FLAGS")
            target_compile_options(own PRIVATE -DOWN)""")
        self.write("lib/own.c", "int own = OWN + C_FLAGS;")
        self.write("a.cpp", "".join(f"#ifndef {m}\n#error no {m}\n#endif\n" for m in macros) + """
            #include <found.h>
            #include <pthread.h>
            static_assert(__cplusplus == 201703 && sizeof TEXT == sizeof "a, b>");
            int main() {
              pthread_t thread;
              pthread_create(&thread, nullptr, [](void* none) { return none; }, nullptr);
              return pthread_join(thread, nullptr);
            }""")
        self.copy_example("first-bug")
        self.write("CMakeLists.txt", PROJECT + """enable_language(C)
            enable_testing()
            find_package(poolcheck REQUIRED)
            set(CMAKE_CXX_STANDARD 14)
            set(CMAKE_CXX_EXTENSIONS OFF)
            add_subdirectory(lib)
            include_directories(include)
            add_definitions(-DOLD_STYLE)
            add_compile_options(-DDIRECTORY_OPTION -fsanitize=address --coverage)
            add_library(nested INTERFACE)
            target_compile_definitions(nested INTERFACE NESTED [[TEXT="a, b>"]])
            target_compile_features(nested INTERFACE cxx_std_17)
            add_library(mine INTERFACE)
            target_link_libraries(mine INTERFACE nested)
            target_compile_options(mine INTERFACE -DOPTION "SHELL:-D SHELL_A -D SHELL_B"
                                   $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-DFOR_CXX>)
            poolcheck_add_test(NAME program PROGRAM a.cpp LIBRARIES mine own OPTIONS --schedules 20)
            poolcheck_add_test(NAME pool POOL adapter.cpp OPTIONS --fail-fast)
            set_source_files_properties(a.cpp PROPERTIES COMPILE_DEFINITIONS SOURCE)
            add_compile_definitions(DIRECTORY)
            string(APPEND CMAKE_CXX_FLAGS " -DFLAGS")""")
        self.call("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Release")
        ctest = ("ctest", "--test-dir", "build", "--output-on-failure", "--no-tests=error", "-R")
        self.call(*ctest, "program")
        self.assertIn("[no-hang]", self.call(*ctest, "pool", status=CTEST_FAILED))


class Distributed(EndToEnd):
    def test_fetching_only_the_pool_needs_no_other_package(self):
        origin = self.folder / "origin"
        shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(".git", "build", ".cache"))
        self.call("sh", "-c", "git init -qb main && git add . && "
                  "git -c user.name=test -c user.email=test@example.com commit -qm copy", cwd=origin)
        self.write("app.cpp", USES_THE_POOL)
        self.write("CMakeLists.txt", PROJECT + f"""include(FetchContent)
            FetchContent_Declare(poolcheck GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
            FetchContent_MakeAvailable(poolcheck)
            """ + POOL_PROGRAM)
        self.call("cmake", "-B", "build", "-GNinja", f"-DCMAKE_FIND_ROOT_PATH={self.folder}/nothing",
                  *(f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY"
                    for kind in ("PACKAGE", "LIBRARY", "INCLUDE")))
        self.call("cmake", "--build", "build")
        self.call("build/app")

    def test_the_deb_and_the_tarball_hold_a_working_program(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        [deb], [tarball] = self.folder.glob("*.deb"), self.folder.glob("*.tar.gz")
        self.assertRegex(self.call("dpkg-deb", "--field", deb, "Depends"), r"g\+\+.*libdw")
        self.call("dpkg-deb", "--extract", deb, "deb")
        self.call("tar", "xf", tarball)
        for prefix in ("deb/usr", tarball.name.removesuffix(".tar.gz")):
            self.assertIn("poolcheck", self.call(f"{prefix}/bin/poolcheck", "--version"))
            self.assertTrue((self.folder / prefix / "lib/libpoolcheck_controlled.so").exists())


class Manual(unittest.TestCase):
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]

    def test_quoted_code_is_the_examples_own(self):
        quotes = [(page.parent / file, code) for page in self.pages for file, code in
                  re.findall(r"<!-- from (\S+) -->\n```\w*\n(.*?)```", page.read_text(), re.S)]
        self.assertTrue(quotes)
        for file, code in quotes:
            self.assertIn(code, file.read_text())

    def test_links_lead_somewhere(self):
        broken = [(page.name, target) for page in self.pages
                  for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", page.read_text())
                  if not (page.parent / target).exists()]
        self.assertEqual(broken, [])


unittest.main()
