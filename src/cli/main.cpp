// route-audit. Whatever keeps it from a complete answer ends here, with a message and status 2.
#include <csignal>
#include <exception>
#include <ios>
#include <new>
#include <string>

#include "base/error.h"
#include "cli/options.h"
#include "cli/run.h"
#include "cli/streams.h"

int main(int argc, char** argv) {
  using namespace route_router;
  // A closed pipe and a limit on file size are then errors of the write that meets them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::ios::sync_with_stdio(false);
  try {
    const int status = cli::run(cli::read_options(argc, argv));
    cli::finish_output();
    return status;
  } catch (const Error& error) {
    cli::tell(error.message + (error.detail.empty() ? "" : "\nDETAIL:  " + error.detail) +
              (error.hint.empty() ? "" : "\nHINT:  " + error.hint));
  } catch (const std::bad_alloc&) {
    cli::tell("out of memory");
  } catch (const std::exception& error) {
    cli::tell(std::string("internal error: ") + error.what());
  }
  return 2;
}
