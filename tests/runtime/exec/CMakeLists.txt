lutc_add_test(ExecutorTest SOURCES ExecutorTest.cpp LINK LutcExec)
