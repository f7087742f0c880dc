"""Run by python.sh, with page-faults:u as the regions' event and native.so in the folder."""
import ctypes
import mmap
import threading
import unittest

import tare


def touch(pages):
    with mmap.mmap(-1, pages * mmap.PAGESIZE) as memory:
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        for page in range(pages):
            memory[page * mmap.PAGESIZE] = 1


def touch_in_thread(pages):
    thread = threading.Thread(target=touch, args=[pages])
    thread.start()
    thread.join()


def scopes():
    return {scope["name"]: scope for scope in tare.profile()["scopes"]}


def faults(scope):
    return scope["counters"]["page-faults:u"]


class Package(unittest.TestCase):
    def setUp(self):
        touch_in_thread(1)
        tare.reset()

    def test_regions_nest_and_end_on_an_exception(self):
        @tare.region("inner")
        def inner(pages, *, fail):
            """Its text."""
            touch(pages)
            if fail:
                raise KeyError
            return pages

        with self.assertRaises(KeyError), tare.region("outer"):
            self.assertEqual([inner(50, fail=False) for _ in range(4)], [50] * 4)
            inner(50, fail=True)
        found = scopes()
        self.assertEqual((inner.__name__, inner.__doc__), ("inner", "Its text."))
        self.assertEqual(set(found), {"outer", "inner"})
        self.assertEqual(found["inner"]["parent"], found["outer"]["id"])
        self.assertEqual((found["inner"]["count"], faults(found["inner"])["median"]), (5, 50))

    def test_a_c_library_shares_the_regions(self):
        with tare.region("python"):
            ctypes.CDLL("./native.so").native()
        self.assertEqual(scopes()["native"]["parent"], scopes()["python"]["id"])

    def test_items_and_tags(self):
        for tag in range(3):
            with tare.region("batch"):
                tare.items(7)
                tare.tag(tag)
        self.assertEqual(scopes()["batch"]["details"]["items"], 21)
        self.assertEqual(sorted(call["tag"] for call in scopes()["batch"]["slowest"]), [0, 1, 2])

    def test_measure(self):
        def measured(function, **options):
            return faults(tare.measure(function, "page-faults:u", **options)["scopes"][0])["total"]

        self.assertAlmostEqual(measured(lambda: touch(500)), 500, delta=10)
        self.assertAlmostEqual(measured(lambda: touch_in_thread(500)), 0, delta=30)
        self.assertAlmostEqual(measured(lambda: touch_in_thread(500), all_threads=True), 500,
                               delta=30)
        with self.assertRaises(ZeroDivisionError):
            tare.measure(lambda: 1 / 0)
        with self.assertRaisesRegex(ValueError, "instructoins"):
            tare.measure(print, "instructoins")

    def test_saving_and_loading(self):
        with tare.region("größe"):
            pass
        tare.save("saved.json")
        self.assertEqual([scope["name"] for scope in tare.load("saved.json")["scopes"]], ["größe"])
        with self.assertRaises(FileNotFoundError):
            tare.load("missing.json")

    def test_misuse(self):
        async def coroutine():
            pass

        for wrong in (touch, 7):
            self.assertRaises(TypeError, tare.region, wrong)
        self.assertRaises(ValueError, tare.region, "a\0b")
        self.assertRaises(TypeError, tare.region("x"), coroutine)
        self.assertRaises(TypeError, tare.region("x"), lambda: (yield))


unittest.main()
