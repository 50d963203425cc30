/* Threads that work for others. In each case, light() asks for 0.1 s and heavy() for 0.3 s. */
#include "cases.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <vector>

/* A sample takes all the time since the last, so each change of asker adds noise. */
enum { THREADS = 2, ROUNDS = 2 };

extern "C" {
KEPT void work(double seconds)
{
    BURN(seconds);
}

static void (*ask)(double seconds);

KEPT void light()
{
    ask(0.1 / ROUNDS);
    NOT_LAST();
}

KEPT void heavy()
{
    ask(0.3 / ROUNDS);
    NOT_LAST();
}

KEPT void bystander()
{
    work(0.1);
    NOT_LAST();
}
}

static void take_turns(void (*way)(double))
{
    ask = way;
    TIMES(ROUNDS)
    {
        light();
        heavy();
    }
}

static struct queue {
    std::mutex mutex;
    std::condition_variable more, done;
    std::deque<std::packaged_task<void()>> jobs;
    int pending = 0;

    void serve()
    {
        for (std::unique_lock<std::mutex> lock(mutex);;) {
            more.wait(lock, [this] { return !jobs.empty(); });
            auto job = std::move(jobs.front());
            jobs.pop_front();
            lock.unlock();
            job();
            lock.lock();
            if (--pending == 0)
                done.notify_all();
        }
    }

    std::future<void> submit(double seconds)
    {
        std::lock_guard<std::mutex> lock(mutex);
        jobs.emplace_back([seconds] { work(seconds); });
        pending++;
        more.notify_one();
        return jobs.back().get_future();
    }

    void finish()
    {
        std::unique_lock<std::mutex> lock(mutex);
        done.wait(lock, [this] { return pending == 0; });
    }
} &queue = *new struct queue;

extern "C" KEPT void start_pool(void (*routine)())
{
    TIMES(THREADS) std::thread(routine).detach();
}

static void condition()
{
    start_pool([] { queue.serve(); });
    take_turns([](double seconds) {
        TIMES(2L * THREADS) queue.submit(seconds / (2 * THREADS));
        queue.finish();
    });
}

static void from_a_thread()
{
    std::thread(condition).join();
}

/* The asker has returned before the work is done. */
static void left_to_it()
{
    start_pool([] { queue.serve(); });
    ask = [](double seconds) { queue.submit(seconds * ROUNDS); };
    light();
    bystander();
    queue.finish();
    heavy();
    queue.finish();
}

/* Nothing says whose job a worker takes next. */
extern "C" KEPT void mixed()
{
    start_pool([] { queue.serve(); });
    take_turns([](double seconds) { queue.submit(seconds); });
    queue.finish();
    NOT_LAST();
}

static std::atomic<double> order;

static void semaphore()
{
    static sem_t ready, done;
    sem_init(&ready, 0, 0);
    sem_init(&done, 0, 0);
    start_pool([] {
        while (sem_wait(&ready) == 0) {
            work(order);
            sem_post(&done);
        }
    });
    take_turns([](double seconds) {
        order = seconds / THREADS;
        TIMES(THREADS) sem_post(&ready);
        TIMES(THREADS) sem_wait(&done);
    });
}

static void barrier()
{
    static pthread_barrier_t all;
    pthread_barrier_init(&all, nullptr, THREADS + 1);
    start_pool([] {
        for (;;) {
            pthread_barrier_wait(&all);
            work(order);
            pthread_barrier_wait(&all);
        }
    });
    take_turns([](double seconds) {
        order = seconds / THREADS;
        TIMES(2) pthread_barrier_wait(&all);
    });
}

static void thread_per_call()
{
    take_turns([](double seconds) {
        std::vector<std::thread> threads;
        TIMES(THREADS) threads.emplace_back(work, seconds / THREADS);
        for (auto &thread : threads)
            thread.join();
    });
}

/* Its orders pass through no call that the profiler sees. */
extern "C" KEPT void piped()
{
    static int orders[2], replies[2];
    CHECK(pipe(orders) == 0 && pipe(replies) == 0);
    start_pool([] {
        for (double seconds; read(orders[0], &seconds, sizeof seconds) > 0;) {
            work(seconds);
            CHECK(write(replies[1], "", 1) == 1);
        }
    });
    take_turns([](double seconds) {
        CHECK(write(orders[1], &seconds, sizeof seconds) > 0 && read(replies[0], &seconds, 1) == 1);
    });
    NOT_LAST();
}

/* The worker sleeps until its first job, and then polls. The asker does half of each. */
extern "C" KEPT void spinning()
{
    static sem_t first;
    static std::atomic<int> asked, done;
    sem_init(&first, 0, 0);
    std::thread([] {
        for (sem_wait(&first);; done++) {
            while (asked == done)
                usleep(100);
            work(order);
        }
    }).detach();
    take_turns([](double seconds) {
        order = seconds / 2;
        if (asked++ == 0)
            sem_post(&first);
        work(order);
        while (asked != done)
            usleep(100);
    });
    NOT_LAST();
}

int main(int argc, char **argv)
{
    CASE(condition)
    CASE(from_a_thread)
    CASE(left_to_it)
    CASE(mixed)
    CASE(semaphore)
    CASE(barrier)
    CASE(thread_per_call)
    CASE(piped)
    CASE(spinning)
    return NO_SUCH_CASE;
}
