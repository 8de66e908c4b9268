# find_package(poolcheck) gives the targets poolcheck::pool and poolcheck::command, and the
# functions poolcheck_add_test() and poolcheck_instrument().
include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/poolcheckTargets.cmake)

# Functions keep the policies that they were defined under, whatever version the project asks for.
cmake_policy(VERSION 3.21...3.25)
include(${CMAKE_CURRENT_LIST_DIR}/PoolcheckTesting.cmake)
