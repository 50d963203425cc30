/* Cases for the mock of CUDA, on which a kernel takes 1 ns for each thread. Numbers follow the
 * case's name. */
#include "../runtime/programs/cases.h"

#include <signal.h>

extern "C" void moncontrol(int on);

static long numbers[3];
static cudaStream_t const OTHER_STREAM = (cudaStream_t)8;

__global__ void step(float *field)
{
    field[threadIdx.x]++;
}

namespace wave
{
namespace
{
template <int ORDER> __global__ void stencil(float *field)
{
    field[threadIdx.x] = ORDER;
}
} // namespace
} // namespace wave

/* These two call CUDA from the same depth of the stack. */
KEPT void forward(void)
{
    step<<<100, 100>>>(NULL); /* forward step */
    NOT_LAST();
}

KEPT void backward(void)
{
    step<<<200, 100>>>(NULL); /* backward step */
    NOT_LAST();
}

static void *on_second_device(void *unused)
{
    cudaSetDevice(1);
    wave::stencil<4><<<1, 500>>>(NULL);
    cudaMemcpyPeer(NULL, 0, NULL, 1, 7000);
    return unused;
}

KEPT void migration(void)
{
    pthread_t other;
    cudaMemset(NULL, 0, 50000);
    cudaMemcpy(NULL, NULL, 3000000000, cudaMemcpyHostToDevice);
    TIMES (1500) {
        forward();
        backward();
    }
    cudaMemcpy(NULL, NULL, 2000, cudaMemcpyDeviceToHost);
    CHECK(pthread_create(&other, NULL, on_second_device, NULL) == 0);
    pthread_join(other, NULL);
}

/* Each step has a kernel of so many ns, and a copy of so many bytes: on another stream if asked. */
KEPT void time_loop(void)
{
    TIMES (numbers[0]) {
        step<<<numbers[1], 1>>>(NULL);
        if (numbers[2])
            cudaMemcpyAsync(NULL, NULL, labs(numbers[2]), cudaMemcpyDeviceToHost,
                            numbers[2] < 0 ? OTHER_STREAM : 0);
    }
}

KEPT void waits(void)
{
    forward();
    cudaDeviceSynchronize();
    NOT_LAST();
}

KEPT void resets(void)
{
    forward();
    cudaDeviceReset();
    forward();
}

KEPT void pauses(void)
{
    moncontrol(0);
    backward();
    moncontrol(1);
    forward();
}

KEPT void forks(void)
{
    forward();
    pid_t child = fork();
    if (child == 0)
        exit(0);
    CHECK_CHILD(child);
}

KEPT void is_killed(void)
{
    migration();
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc && i < 5; i++)
        numbers[i - 2] = atol(argv[i]);
    CASE(migration)
    CASE(time_loop)
    CASE(waits)
    CASE(resets)
    CASE(pauses)
    CASE(forks)
    CASE(is_killed)
    return NO_SUCH_CASE;
}
