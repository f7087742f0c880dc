/* The part of the Python package that must be quick, or that C calls back. */
#define Py_LIMITED_API 0x030a0000
#include <Python.h>

#include <tare.h>
#include <tare/counters.h>

struct region {
    PyObject_HEAD struct tare_region *handle;
};

static PyObject *region_type, *regions_by_name;

/* Calls a function of the package's Python half. */
static PyObject *call_package(const char *name, PyObject *first, PyObject *second)
{
    PyObject *package = first && second ? PyImport_ImportModule("tare") : NULL;
    PyObject *result = package ? PyObject_CallMethod(package, name, "OO", first, second) : NULL;
    Py_XDECREF(package);
    return result;
}

static PyObject *region_enter(PyObject *self, PyObject *unused)
{
    (void)unused;
    tare_region_begin(((struct region *)self)->handle);
    Py_RETURN_NONE;
}

static PyObject *region_exit(PyObject *self, PyObject *const *exception, Py_ssize_t count)
{
    (void)exception, (void)count;
    tare_region_end(((struct region *)self)->handle);
    Py_RETURN_NONE;
}

static PyObject *region_decorate(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *function;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O:region", (char *[]){"", NULL},
                                     &function))
        return NULL;
    return call_package("_decorate", self, function);
}

static PyObject *new_region(struct tare_region *handle)
{
    struct region *region = PyObject_New(struct region, (PyTypeObject *)region_type);
    if (region)
        region->handle = handle;
    return (PyObject *)region;
}

static void rehearse(struct tare_region *empty, int calls)
{
    PyObject *region = PyErr_Occurred() ? NULL : new_region(empty);
    PyObject *count = region ? PyLong_FromLong(calls) : NULL;
    Py_XDECREF(call_package("_rehearse", region, count));
    Py_XDECREF(region);
    Py_XDECREF(count);
}

static PyObject *region_named(PyObject *module, PyObject *name)
{
    (void)module;
    PyObject *region = PyDict_GetItemWithError(regions_by_name, name);
    if (region || PyErr_Occurred())
        return Py_XNewRef(region);
    const char *text;
    if (!PyArg_Parse(name, "s:region", &text))
        return NULL;
    struct tare_region *handle = tare_binding_region_(text, rehearse);
    region = PyErr_Occurred() ? NULL : new_region(handle);
    if (region && PyDict_SetItem(regions_by_name, name, region) < 0)
        Py_CLEAR(region);
    return region;
}

static PyObject *note(PyObject *number, void (*add)(uint64_t))
{
    uint64_t value = PyLong_AsUnsignedLongLong(number);
    if (value == UINT64_MAX && PyErr_Occurred())
        return NULL;
    add(value);
    Py_RETURN_NONE;
}

static PyObject *items(PyObject *module, PyObject *count)
{
    (void)module;
    return note(count, tare_region_items);
}

static PyObject *tag(PyObject *module, PyObject *number)
{
    (void)module;
    return note(number, tare_region_tag);
}

/* Raises what a negative result of libtare stands for. */
static PyObject *fail(int result)
{
    const char *cause = tare_last_error();
    PyObject *message = PyUnicode_DecodeUTF8(cause, (Py_ssize_t)strlen(cause), "replace");
    PyObject *error =
        result == -EINVAL ? Py_XNewRef(message) : Py_BuildValue("iO", -result, message);
    if (error)
        PyErr_SetObject(result == -EINVAL ? PyExc_ValueError : PyExc_OSError, error);
    Py_XDECREF(error);
    Py_XDECREF(message);
    return NULL;
}

/* Takes the profile. */
static PyObject *json_of(int result, struct tare_profile *profile)
{
    char *json = NULL;
    result = result < 0 ? result : tare_profile_json(profile, &json);
    tare_profile_free(profile);
    PyObject *text = result < 0 ? fail(result) : PyUnicode_FromString(json);
    free(json);
    return text;
}

static void call_unless_raised(void *function)
{
    if (!PyErr_Occurred())
        Py_XDECREF(PyObject_CallNoArgs(function));
}

static PyObject *measure(PyObject *module, PyObject *arguments)
{
    (void)module;
    struct tare_counters_options options = {.size = sizeof options};
    PyObject *function;
    const char *name;
    int all_threads;
    if (!PyArg_ParseTuple(arguments, "Oszp:measure", &function, &name, &options.events,
                          &all_threads))
        return NULL;
    options.target = all_threads ? TARE_TARGET_PROCESS : TARE_TARGET_CALLING_THREAD;
    struct tare_profile *profile = NULL;
    int result = tare_counters_measure(&options, name, call_unless_raised, function, &profile);
    if (!PyErr_Occurred())
        return json_of(result, profile);
    tare_profile_free(profile);
    return NULL;
}

static PyObject *fetch(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    struct tare_profile *profile;
    int result = tare_profile_fetch(&profile);
    return json_of(result, profile);
}

static PyObject *load(PyObject *module, PyObject *path)
{
    (void)module;
    if (!PyUnicode_FSConverter(path, &path))
        return NULL;
    struct tare_profile *profile;
    int result = tare_profile_load(&profile, PyBytes_AsString(path));
    Py_DECREF(path);
    return json_of(result, profile);
}

static PyObject *save(PyObject *module, PyObject *path)
{
    (void)module;
    if (!PyUnicode_FSConverter(path, &path))
        return NULL;
    struct tare_profile *profile;
    int result =
        tare_profile_fetch(&profile) ?: tare_profile_save(profile, PyBytes_AsString(path), NULL);
    tare_profile_free(profile);
    Py_DECREF(path);
    return result < 0 ? fail(result) : Py_NewRef(Py_None);
}

static PyObject *reset(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    tare_profile_reset();
    Py_RETURN_NONE;
}

static PyMethodDef region_methods[] = {
    {"__enter__", region_enter, METH_NOARGS, NULL},
    {"__exit__", (PyCFunction)(void (*)(void))region_exit, METH_FASTCALL, NULL},
    {0},
};

static PyType_Spec region_spec = {
    "tare.Region", sizeof(struct region), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    (PyType_Slot[]){{Py_tp_methods, region_methods}, {Py_tp_call, region_decorate}, {0}}};

static PyMethodDef functions[] = {
    {"region", region_named, METH_O, "The region of that name: a context manager and a decorator."},
    {"items", items, METH_O, "Adds to the work of the innermost open call."},
    {"tag", tag, METH_O, "A number to keep with that call, if it is among the slowest."},
    {"measure", measure, METH_VARARGS, NULL},
    {"fetch", fetch, METH_NOARGS, NULL},
    {"load", load, METH_O, NULL},
    {"save", save, METH_O, "Writes this process's regions so far. The extension picks the format."},
    {"reset", reset, METH_NOARGS, "Forgets the calls that have ended so far."},
    {0},
};

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tare._native", .m_size = -1,
                                     .m_methods = functions};
    region_type = PyType_FromSpec(&region_spec);
    regions_by_name = region_type ? PyDict_New() : NULL;
    PyObject *module = regions_by_name ? PyModule_Create(&definition) : NULL;
    if (module && PyModule_AddObjectRef(module, "Region", region_type) < 0)
        Py_CLEAR(module);
    return module;
}
