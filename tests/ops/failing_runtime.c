// For ORT_DYLIB_PATH: the ONNX Runtime at REAL, whose runs go wrong while the file NOTE exists.
//
// If NOTE starts with `d`, they fail as on a lost GPU. Otherwise they claim success and give no output,
// which makes the Rust binding panic. The test passes the layout of `OrtApi` as SIZE, STATUS and RUN.

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef void *Run(void *, void *, void *, void *, size_t, void *, size_t, void *);
typedef void *CreateStatus(int, const char *);
typedef struct {
    void *(*get_api)(unsigned);
    const char *(*get_version)(void);
} Base;

enum { ORT_FAIL = 1 };

static Base *real_base, base;
static void *api[SIZE / sizeof(void *)];
static Run *real_run;

static void *run(void *session, void *options, void *input_names, void *inputs, size_t input_count,
                 void *output_names, size_t output_count, void *outputs) {
    FILE *note = fopen(NOTE, "r");
    if (!note) {
        return real_run(session, options, input_names, inputs, input_count, output_names, output_count, outputs);
    }
    int fault = fgetc(note);
    fclose(note);
    CreateStatus *create_status = api[STATUS / sizeof(void *)];
    return fault == 'd' ? create_status(ORT_FAIL, "the GPU has fallen off the bus") : NULL;
}

static void *get_api(unsigned version) {
    memcpy(api, real_base->get_api(version), sizeof api);
    real_run = api[RUN / sizeof(void *)];
    api[RUN / sizeof(void *)] = run;
    return api;
}

Base *OrtGetApiBase(void) {
    Base *(*real)(void) = dlsym(dlopen(REAL, RTLD_NOW), "OrtGetApiBase");
    real_base = real();
    base = (Base){get_api, real_base->get_version};
    return &base;
}
